"""The public library of graded, proven deals."""
