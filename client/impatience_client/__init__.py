"""The Python API of Impatience."""
