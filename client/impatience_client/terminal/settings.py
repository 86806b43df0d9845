"""The settings file, and which of its players this terminal is."""

import itertools
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import platformdirs
from filelock import FileLock, Timeout
from msgspec import Meta, Struct, field

from impatience_protocol.boards import Grade, Strength, VariantId
from impatience_protocol.text import NAME_LENGTH, plain

VERSION = 1
Theme = Literal["felt", "night", "paper", "plain"]
Glyphs = Literal["auto", "unicode", "ascii"]

_MAX_BYTES = 1_000_000
_LOCK_WAIT_S = 3


class Identity(Struct):
    """`tokens` go by the server that issued them. `racing` is the server of a race in progress.

    A player is `new` until they take a guided game or turn it down.
    """

    name: Annotated[str, Meta(max_length=NAME_LENGTH)] | None = None
    tokens: dict[str, Annotated[str, Meta(max_length=128)]] = field(default_factory=dict)
    racing: str | None = None
    new: bool = True


class SavedSettings(Struct, forbid_unknown_fields=True):
    version: int = VERSION
    server: str | None = None
    variant: VariantId = "munger"
    grade: Grade = "easy"
    bot: Strength = "gentle"
    theme: Theme = "felt"
    glyphs: Glyphs = "auto"
    four_colours: bool = False
    players: list[Identity] = field(default_factory=list)


class _Versioned(Struct):
    version: int = VERSION


def default_path() -> Path:
    chosen = os.environ.get("IMPATIENCE_SETTINGS")
    return Path(chosen) if chosen else platformdirs.user_config_path("impatience") / "settings.json"


class SettingsFile:
    """`trouble` says why changes are not being saved. A file that cannot be read is never written.

    A server lets a player have one connection, so each open terminal locks a place of its own in `players`.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.trouble: str | None = None
        self.values = SavedSettings()
        self.place = 0
        self._place_lock: FileLock | None = None
        try:
            self._take_place()
            self.values = self._read()
        except (OSError, ValueError) as error:
            self._give_up(error)

    @property
    def identity(self) -> Identity:
        players = self.values.players
        players += [Identity() for _ in range(len(players), self.place + 1)]
        return players[self.place]

    def change(self, **values: object) -> None:
        self._update(lambda: self._assign(self.values, values))

    def change_identity(self, **values: object) -> None:
        self._update(lambda: self._assign(self.identity, values))

    def keep_token(self, server: str, token: str | None) -> None:
        def keep() -> None:
            if token:
                self.identity.tokens[server] = token
            else:
                self.identity.tokens.pop(server, None)

        self._update(keep)

    def close(self) -> None:
        if self._place_lock:
            self._place_lock.release()

    @staticmethod
    def _assign(struct: Struct, values: dict[str, object]) -> None:
        for name, value in values.items():
            setattr(struct, name, value)

    def _update(self, edit: Callable[[], None]) -> None:
        """Edits what is on disk now, as another terminal may have saved since this one read."""
        if self.trouble is None:
            try:
                with self._lock("write"):
                    self.values = self._read()
                    edit()
                    self._write()
                return
            except (OSError, ValueError) as error:
                self._give_up(error)
        edit()

    def _give_up(self, error: Exception) -> None:
        cause = str(error)
        if isinstance(error, Timeout):
            cause = "is locked by another program"
        elif isinstance(error, OSError):
            cause = f"cannot be used ({error.strerror})"
        self.trouble = plain(
            f"The settings file {self.path} {cause}. It is left as it is, and nothing is saved."
        )

    def _read(self) -> SavedSettings:
        try:
            with self.path.open("rb") as file:
                data = file.read(_MAX_BYTES).removeprefix(b"\xef\xbb\xbf")
        except FileNotFoundError:
            return SavedSettings()
        try:
            if msgspec.json.decode(data, type=_Versioned).version > VERSION:
                raise ValueError("is from a newer Impatience")
            return msgspec.json.decode(data, type=SavedSettings)
        except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
            raise ValueError(f"is damaged ({str(error)[:120]})") from None

    def _write(self) -> None:
        target = self.path.resolve()
        descriptor, draft = tempfile.mkstemp(dir=target.parent)  # readable by its owner alone
        try:
            with open(descriptor, "wb") as file:
                file.write(msgspec.json.format(msgspec.json.encode(self.values)) + b"\n")
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, target)
        except OSError:
            os.unlink(draft)
            raise

    def _take_place(self) -> None:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        for self.place in itertools.count():
            with suppress(Timeout):
                lock = self._lock(str(self.place + 1))
                lock.acquire(blocking=False)
                self._place_lock = lock
                return

    def _lock(self, name: str) -> FileLock:
        """The system drops it when the process dies."""
        return FileLock(self.path.with_name(f".{self.path.name}.{name}.lock"), timeout=_LOCK_WAIT_S)
