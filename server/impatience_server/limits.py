"""Every limit, with its default and what happens past it. Flags, the environment and the manual read this."""

import math
from collections import OrderedDict
from dataclasses import Field, dataclass, field, fields, replace
from typing import Any

from impatience_protocol.errors import Code, Refused
from impatience_protocol.requests import MAX_STEPS
from impatience_server.room.likeness import Words

_REMEMBERED = 50_000


def _limit(default: int, meaning: str, *, lifted: bool = False, most: int = 10**9) -> Any:
    return field(default=default, metadata={"meaning": meaning, "lifted": lifted, "most": most, "off": 10**9})


def _least(default: int, meaning: str, *, most: int) -> Any:
    return field(default=default, metadata={"meaning": meaning, "lifted": True, "most": most, "off": 0})


@dataclass(frozen=True)
class Limits:
    """Those for an address hold a school of 200, each with a browser."""

    frame_bytes: int = _limit(16_384, "A larger message closes the connection.")
    unread_bytes: int = _limit(2_000_000, "A client that leaves more than this unread is dropped.")
    hello_s: int = _limit(10, "A connection that has not said hello by then is closed.")
    messages_per_s: int = _limit(
        60, "Faster messages wait their turn, after a burst of four seconds' worth.", lifted=True
    )
    unanswered: int = _limit(64, "With so many requests unanswered, a connection's next ones wait.")
    rooms_per_connection: int = _limit(16, "Entering another room is refused.", lifted=True)
    connections_per_address: int = _limit(2000, "More are refused with HTTP 429.", lifted=True)
    dials_per_minute: int = _limit(
        5000, "More pages, API requests and WebSockets for an address get HTTP 429.", lifted=True
    )
    files_per_minute: int = _limit(
        20_000, "More scripts and styles for an address get HTTP 429.", lifted=True
    )
    new_players_per_hour: int = _limit(
        1200, "More guests, claims and link codes for an address are refused.", lifted=True
    )
    new_rooms_per_hour: int = _limit(3000, "More from an address are refused.", lifted=True)
    wrong_codes_per_minute: int = _limit(
        600, "After so many, an address may try only the rooms that it has a seat in.", lifted=True
    )
    wrong_codes_per_hour: int = _limit(1200, "Likewise, so that steady guessing stays slow.", lifted=True)
    chat_per_minute: int = _limit(30, "More lines from a player are refused.", lifted=True)
    lookups_per_minute: int = _limit(
        9000, "More replays, profiles, tables and lists for an address are refused.", lifted=True
    )
    reviews_per_minute: int = _limit(800, "More reviews and hints for an address are refused.", lifted=True)
    waiting_reviews: int = _limit(
        40, "With so many reviews (or hints) waiting on a node, a player's second is refused."
    )
    reports_per_hour: int = _limit(200, "More reports from an address are refused.", lifted=True)
    least_pace_ms: int = _least(130, "A run whose commands average less is held.", most=1000)
    held_runs: int = _limit(
        3, "So many in 30 days send a player to the programs' queue.", lifted=True, most=10
    )
    least_moves: int = _least(10, "Beating a rival who made fewer different moves is a walkover.", most=50)
    least_rivals: int = _least(4, "A rating that was earned against fewer stays provisional.", most=10)
    rated_per_pair: int = _limit(
        3, "The same two players' further matches in 24 hours are unrated.", lifted=True
    )
    spectators: int = _limit(5000, "More in one room are refused.")
    moves_per_race: int = _limit(MAX_STEPS, "A racer's further moves are refused.", most=MAX_STEPS)
    node_connections: int = _limit(15_000, "More on one node are refused with HTTP 503.")
    node_rooms: int = _limit(10_000, "Opening more on one node is refused.")
    words: Words = field(default_factory=Words, compare=False)  # kept out of whatever players write

    @classmethod
    def numbers(cls) -> list[Field[int]]:
        return [limit for limit in fields(cls) if limit.metadata]

    def lifted(self) -> "Limits":
        """Without the rate and per-address limits, and without holds and caps, for load tests."""
        return replace(self, **{f.name: f.metadata["off"] for f in self.numbers() if f.metadata["lifted"]})

    def changed(self, name: str, value: str) -> "Limits":
        known = {limit.name: limit for limit in self.numbers()}
        if name not in known:
            raise Refused(Code.MALFORMED, f"There is no limit called {name}. They are: {', '.join(known)}.")
        most = known[name].metadata["most"]
        if not (value.isascii() and value.isdigit() and len(value) < 12 and 1 <= int(value) <= most):
            raise Refused(Code.MALFORMED, f"The limit {name} must be a whole number from 1 to {most}.")
        changed: dict[str, Any] = {name: int(value)}
        return replace(self, **changed)


class RateLimit:
    """Lets each key do something `count` times in `period_s`, all at once if it has been quiet.

    It must keep `within` another limit too, if one is given.
    """

    def __init__(self, count: int, period_s: float, what: str, within: "RateLimit | None" = None) -> None:
        self._within = within
        self._cost_s = period_s / count
        self._period_s = period_s
        self._what = what
        self._paid_until: OrderedDict[str, float] = OrderedDict()

    def check(self, key: str, now_s: float) -> None:
        if self._within:
            self._within.check(key, now_s)
        wait_s = self._paid_until.get(key, now_s) + self._cost_s - self._period_s - now_s
        if wait_s > 1e-6:
            raise Refused(Code.LIMIT, f"Too many {self._what}. Try again in {math.ceil(wait_s)} s.")

    def spend(self, key: str, now_s: float) -> None:
        self.check(key, now_s)
        if self._within:
            self._within.spend(key, now_s)
        self._paid_until[key] = max(self._paid_until.pop(key, now_s), now_s) + self._cost_s
        while len(self._paid_until) > _REMEMBERED or next(iter(self._paid_until.values()), now_s) < now_s:
            self._paid_until.popitem(last=False)


class RateLimits:
    def __init__(self, limits: Limits) -> None:
        self.dials = RateLimit(limits.dials_per_minute, 60, "requests from your address")
        self.files = RateLimit(limits.files_per_minute, 60, "files for your address")
        self.new_players = RateLimit(limits.new_players_per_hour, 3600, "new players from your address")
        self.new_rooms = RateLimit(limits.new_rooms_per_hour, 3600, "new rooms from your address")
        codes = "wrong room codes or link codes from your address"
        hourly = RateLimit(limits.wrong_codes_per_hour, 3600, codes)
        self.wrong_codes = RateLimit(limits.wrong_codes_per_minute, 60, codes, within=hourly)
        self.chat = RateLimit(limits.chat_per_minute, 60, "lines of chat")
        self.reports = RateLimit(limits.reports_per_hour, 3600, "reports from your address")
        self.lookups = RateLimit(limits.lookups_per_minute, 60, "lookups from your address")
        self.reviews = RateLimit(limits.reviews_per_minute, 60, "reviews and hints for your address")
