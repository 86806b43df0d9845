"""The coach: reviews, puzzles and hints."""
