from impatience_protocol.errors import Code, Refused


class Outage(Exception):
    """The live store or the database cannot be used just now. The message is a sentence for the operator."""

    what = "store"

    @property
    def refusal(self) -> Refused:
        """What a player is told, which names no address or file."""
        return Refused(Code.UNAVAILABLE, f"The server is waiting for its {self.what}. Try again in a moment.")
