"""The lesson on turning a while loop into a for loop."""
