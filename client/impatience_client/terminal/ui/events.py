"""How one of the player's own events is put into words."""

from impatience_client.terminal.local_time import moment_in_words
from impatience_protocol.text import plain
from impatience_protocol.tournaments import TournamentListing


def what_is_due(listing: TournamentListing) -> str:
    """How the player stands in it, and when it starts or closes."""
    when = plain(listing.text)
    if listing.until_at_ms:
        when = f"{'Starts' if listing.status == 'open' else 'Until'} {moment_in_words(listing.until_at_ms)}"
    return f"{plain(listing.note)} {when}".strip()
