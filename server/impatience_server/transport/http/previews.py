"""What a shared link says of itself. It tells no more than the link's own page shows to whoever has it."""

from impatience_protocol.replay import Placing, Replay
from impatience_server.engine.rules.variants import VARIANTS
from impatience_server.features.routes import Page
from impatience_server.room.state import RoomState
from impatience_server.room.verdict import clock

_NAMED = 3


def room_page(room: RoomState, folder: str, *, is_invite: bool) -> Page:
    lobby = room.lobby
    game, host = VARIANTS[lobby.settings.variant].title, room.member(lobby.host or "")
    if is_invite and not lobby.settings.locked:
        title = f"{host.name} invites you to race {game}" if host else f"Come and race {game}"
        return Page(title, folder)
    racers = _names([member.name for member in lobby.seated])
    return Page(f"Watch {racers} at {game}" if racers else f"Watch a race of {game}", folder)


def replay_page(replay: Replay) -> Page:
    title = f"{_names([run.name for run in replay.standings])} at {VARIANTS[replay.variant].title}"
    feats = [_feat(replay, run) for run in replay.standings[:_NAMED] if not replay.lead_in]
    return Page(title, "replay", " ".join([*feats, "Watch every move of this game of solitaire."]))


def ghost_page(replay: Replay, run: Placing) -> Page:
    if replay.lead_in:
        return Page("This game has no ghost", "ghost")
    title = f"Can you beat {run.name} at {VARIANTS[replay.variant].title}?"
    return Page(title, "ghost", f"{_feat(replay, run)} Race their ghost at solitaire, on the same cards.")


def _feat(replay: Replay, run: Placing) -> str:
    if run.seat in replay.voided:
        return f"{run.name}'s run is void."
    if run.status == "won":
        return f"{run.name} solved the deal in {clock(run.home_ms)}."
    return f"{run.name} got {run.home} of 52 cards home."


def _names(names: list[str]) -> str:
    if len(names) > _NAMED:
        names = [*names[: _NAMED - 1], f"{len(names) - _NAMED + 1} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
