"""One folder a lesson, named for its topic: its figures and its exercises."""
