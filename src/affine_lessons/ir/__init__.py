"""The IR: expressions, maps and operations, and how they are read, printed and verified."""
