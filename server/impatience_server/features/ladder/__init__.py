"""The ladder of bots. A player's rung follows from their recorded races."""
