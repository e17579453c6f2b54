"""Lesson 8: from patch to test."""
