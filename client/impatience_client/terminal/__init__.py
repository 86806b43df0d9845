"""The terminal app. It is built on the Python API alone, and nothing in it is public."""
