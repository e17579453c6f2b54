"""What is known at a point of a program."""
