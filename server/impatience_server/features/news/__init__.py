"""What is happening now: counts, public lists and recent results, pushed to whoever follows them."""
