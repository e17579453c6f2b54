"""Lesson 7: reordering loops."""
