"""How a player stands in a day's deal."""

from impatience_client.terminal.local_time import moment_in_words
from impatience_client.terminal.ui import words
from impatience_protocol.players import DailyTable


def daily_standing(table: DailyTable) -> str:
    """Their place, their streak, and when the next deal comes."""
    streak = f"Your streak is {words.count(table.streak, 'day')}." if table.streak else ""
    parts = table.standing, streak, f"Next deal: {moment_in_words(table.next_at_ms)}."
    return " ".join(part for part in parts if part)
