"""The small print of a result: runs that did not count, time left out, and whether the deal was fair."""

from impatience_client.terminal.ui import words
from impatience_client.terminal.ui.canvas import Span
from impatience_protocol.notation import commitment
from impatience_protocol.text import plain
from impatience_protocol.views import Result, Standing


def fairness(result: Result, promised: str | None) -> Span:
    """Checked here, against the commitment that this client was given before the start."""
    if result.seed is None:
        return "The seed stays secret while others may yet play this deal.", "dim"
    if commitment(result.seed) != (promised or result.commitment):
        return f"× The seed {result.seed} does not match the commitment: the deal was changed.", "bad strong"
    return f"Seed {result.seed}", "dim"


def notes(result: Result, own: Standing | None, pointed: Standing) -> list[str]:
    """Why runs did not count as usual. In a crowd, only the player's own and the one under the cursor."""
    if own and len(result.standings) == 1:
        return [plain(own.note)] if own.note else []
    is_duel = len(result.standings) <= 2
    noted = (entry for entry in result.standings if is_duel or entry in (own, pointed))
    return [f"{entry.name}: {plain(entry.note)}" for entry in noted if entry.note]


def allowances(result: Result) -> str:
    credit = "each racer's credit for lag" * any(entry.credit_ms for entry in result.standings)
    outage = f"{words.seconds(result.outage_ms)} in which the server was out" * bool(result.outage_ms)
    left_out = " and ".join(filter(None, [credit, outage]))
    return left_out and f"The times leave out {left_out}."
