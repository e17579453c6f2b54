"""Lesson 0b: expressions and rules."""
