"""Seeded frames, from sound requests to noise."""

import json
from typing import get_args

import msgpack

from impatience_protocol.requests import AnyRequest, RoomOptions

_FIELDS = {kind.__struct_config__.tag: kind.__struct_fields__ for kind in get_args(AnyRequest)}
_TYPES = [*_FIELDS, *["play"] * 12, *["ready", "join"] * 4, *["start", "configure", "say", "watch"] * 2]
_ODD_TEXT = [
    "", " ", "\x00", "\x1b[2J", "\u202egnp", "\u200b", "\u3164", "e" + "\u0301" * 20, "\ufdfa" * 24, "İß",
    "\ud800", "\udfff\ud800", "\U0010ffff", "🂡" * 24, "[/x]", "{room}", "%s%n", "a\nb", "'; --", "*", "²",
    "٣", "x" * 129, "guest-1", "Fox", "9" * 128, "9999-12-31", "0001-01-01", "2027-W01-1", "20270115", "-1",
    "1x52", "7*", "**", "d*", "r1", "f*", "\ufb00", "ghost", "room", "all", "clock",
]  # fmt: skip
_ODD_NUMBERS = [
    0, -1, 1, 32, 33, 99, 3600, 2**31, 2**53 - 1, 2**53, 2**63, 2**64 - 1, -(2**63), 0.1, 1e-320, -0.0,
    1e308, float("nan"), float("inf"), True,
]  # fmt: skip
_ODD = [*_ODD_TEXT, *_ODD_NUMBERS, None, [], {}, [[]], {"type": "play"}, ["d"] * 1501, [None], {"": {}}]
_SOUND = {
    "name": ["ann", "bob", "Ann", "Fox", "Tortoise"],
    "variant": ["munger", "aunt-mary", "munger-reserve", "aunt-mary-strict"],
    "strength": ["gentle", "steady", "sharp", "lightning"],
    "grade": ["easy", "any", "hard"],
    "watching": ["live", "delayed", "progress"],
    "by": ["rating", "time", "week"],
    "times_ms": [[], [5], [9, 5, 7]],
    "puzzle": ["munger.0123456789abcdef", f"{'0' * 20}.1"],
    "wait_s": [None, 0, 10],
    "ready": [True, True, True, False],
    "seats": [1, 1, 2, 3, 32],
    "time_limit_s": [0.1, 2, 5, 20],
    "countdown_s": [0, 0, 0.5],
    "grace_s": [0, 1],
    "first_to": [0, 1, 2],
    "seed": ["one", "Two words", None],
    "deal": [1, 1000, 1001, None],
    "moves": [[], ["d"], ["d", "undo", "retry"], ["undo"], ["sweep"], ["1*"]],
    "move": ["d", "d", "sweep", "undo", "retry", "w*", "1*", "2*", "3*", "45*", "6f", "72x2"],
    "text": ["hello"],
    "key": [None, "k1", "k2"],
    "seat": [None, 0, 1],
    "after": [None, "50"],
    "day": [None, "2027-01-15"],
    "player": [None, "ann"],
    "rival": [None, None, "ann"],
    "only": [None, "rated", "won", "daily"],
    "client": [None, "tab"],
    "code": [None, None, None, "K7M4-XACD"],
    "device": [None, "first"],
    "site": ["http://example.org"],
    **{
        flag: [False, False, True]
        for flag in ("bot", "public", "undo", "retries", "alternate", "locked", "muted", "again", "resume")
    },
    **{
        flag: [False, True]
        for flag in ("seated", "wait", "ready_only", "blocked", "silenced", "own", "whole", "calls")
    },
    "reason": ["cheating", "name", "chat", "other"],
    "measure": ["dismiss", "ban"],
    "why": ["because"],
    "report": [None, "0" * 20],
    "for_s": [None, 60],
    "tournament": ["K7M4XACDE"],
    "action": ["start", "start", "pause", "resume", "end_round", "cancel", "remove", "readmit"],
    "round": [None, 1],
    **{flag: [False, True] for flag in ("calls", "own", "whole")},
}
_FORMATS = "rounds", "knockout", "arena", "league"
_OPTIONS = list(RoomOptions.__annotations__)


class Frames:
    def __init__(self, rng, is_json):
        self._rng = rng
        self._is_json = is_json

    def encode(self, value):
        if self._is_json:
            return json.dumps(value).encode()
        return msgpack.packb(value, unicode_errors="surrogatepass")

    def request(self, known):
        """A request of any type, made of sound values and of those that the connection has come to know."""
        rng = self._rng
        kind = rng.choice(_TYPES)
        request = {"type": kind}
        for name in _FIELDS[kind]:
            if name == "options":
                names = rng.sample(_OPTIONS, rng.randrange(4))
                request[name] = {option: rng.choice(_SOUND[option]) for option in names}
                if kind == "create":
                    request[name] = {
                        "seats": rng.choice([1, 2]),
                        "time_limit_s": 5,
                        "countdown_s": 0,
                    } | request[name]
                elif kind == "create_tournament":
                    brief = {"rounds": 1, "minutes": 0.05, "ready_s": 1, "break_s": 0, "time_limit_s": 2}
                    request[name] |= brief | {"format": rng.choice(_FORMATS)}
            else:
                request[name] = known[name] if name in known else rng.choice(_SOUND[name])
        return request

    def answerable(self, known):
        """Half are sound, though mostly out of turn. The rest have an odd, missing or unknown field."""
        rng, request = self._rng, self.request(known)
        if rng.random() < 0.5:
            part = request["options"] if "options" in request and rng.random() < 0.8 else request
            name = rng.choice([name for name in part if name not in ("id", "type")] * 4 + ["type", "unknown"])
            value, luck = part.pop(name, None), rng.random()
            if luck < 0.6 and isinstance(value, str | int | float | None):
                part[name] = rng.choice(_ODD_NUMBERS if isinstance(value, int | float) else _ODD_TEXT)
            elif luck < 0.9:
                part[name] = rng.choice(_ODD)
        return self.encode(request)

    def noise(self, known):
        rng = self._rng
        luck = rng.random()
        if luck < 0.2:
            return rng.randbytes(rng.choice([0, 1, 2, 8, 64, 2000]))
        if luck < 0.3:
            return self.encode(rng.choice(_ODD))
        request = self.request(known)
        name = rng.choice([*request, "unknown"])
        if luck < 0.4:
            return self.encode(request | {name: "@@"}).replace(self.encode("@@"), self._monster())
        if luck < 0.5:
            return self.encode(request | {"id": rng.choice(_ODD)})
        return self.mutated(self.encode(request))

    def mutated(self, frame):
        rng, data = self._rng, bytearray(frame)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(data) + 1)
            cut, put = rng.choice([(1, 1), (1, 1), (1, 0), (0, 1), (4, 4), (len(data), 0)])
            data[at : at + cut] = rng.randbytes(put)
        return bytes(data)

    def _monster(self):
        """A value that no encoder would write."""
        depth = self._rng.choice([50, 990, 2500])
        if self._is_json:
            monsters = [b"[" * depth + b"]" * depth, b'{"a":' * depth + b"0" + b"}" * depth, b"9" * 2 * depth]
            monsters += [b"1e999", b"-", b'"\xff"', b'"\\u12"', b"0." + b"1" * depth]
        else:
            monsters = [
                b"\x91" * depth + b"\x00",
                b"\x81\xa1a" * depth + b"\x00",
                b"\x81\x90\x00",
                b"\x81\x80\x00",
            ]
            monsters += [
                b"\xdd\xff\xff\xff\xff",
                b"\xdf\xff\xff\xff\xff",
                b"\xdb\xff\xff\xff\xff",
                b"\xc4\x01a",
            ]
            monsters += [b"\xd4\x01\x00", b"\xc7\x0c\xff" + b"\x7f" * 12, b"\xd7\xff" + b"\xff" * 8, b"\xc1"]
        return self._rng.choice(monsters)
