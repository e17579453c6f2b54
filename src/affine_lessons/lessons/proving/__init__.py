"""Lesson 0c: proving it."""
