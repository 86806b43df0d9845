"""The settings file, and which of its players this terminal is."""

import itertools
import json
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

import msgspec
import platformdirs
from filelock import FileLock, Timeout
from msgspec import Meta, Struct, field

from impatience_protocol.boards import Grade, Strength, VariantId
from impatience_protocol.text import NAME_LENGTH, plain

VERSION = 1
Theme = Literal["felt", "night", "paper", "plain"]
Glyphs = Literal["auto", "unicode", "ascii"]

Token = Annotated[str, Meta(max_length=128)]
S = TypeVar("S", bound=Struct)
Document = dict[str, Any]

_MAX_BYTES = 1_000_000
_LOCK_WAIT_S = 3


class Identity(Struct):
    """`tokens` go by the server that issued them. `racing` is the server of a race in progress.

    A player is `new` until they take a guided game or turn it down. `rename_on` lists the servers that have
    yet to be told of `name`. The others keep theirs, which another device may have changed.
    """

    name: Annotated[str, Meta(max_length=NAME_LENGTH)] | None = None
    tokens: dict[str, Token] = field(default_factory=dict)
    racing: str | None = None
    new: bool = True
    rename_on: list[str] = field(default_factory=list)


class SavedSettings(Struct):
    version: int = VERSION
    server: str | None = None
    variant: VariantId = "munger"
    grade: Grade = "easy"
    bot: Literal["ladder", Strength] = "ladder"
    theme: Theme = "felt"
    glyphs: Glyphs = "auto"
    four_colours: bool = False
    players: list[Identity] = field(default_factory=list)


class _Entry(Struct):
    tokens: Document = field(default_factory=dict)


class _Outline(Struct):
    """What must be right for the file to be written without losing a token."""

    version: int = VERSION
    players: list[_Entry] = field(default_factory=list)


def default_path() -> Path:
    chosen = os.environ.get("IMPATIENCE_SETTINGS")
    return Path(chosen) if chosen else platformdirs.user_config_path("impatience") / "settings.json"


class SettingsFile:
    """The file's values, and the changes to it. A file that cannot be read is never written.

    `last_error` says why changes are not being saved. `skipped` names the fields that could not be used,
    which stay in the file as they are. Each open terminal is another player, with its own slot in `players`.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.last_error: str | None = None
        self.skipped: list[str] = []
        self.values = SavedSettings()
        self._document: Document = {}
        self._slot = 0
        self._slot_lock: FileLock | None = None
        try:
            self._take_slot()
            self._document = self._read()
        except (OSError, ValueError) as error:
            self._give_up(error)
        self._parse()

    @property
    def identity(self) -> Identity:
        return self.values.players[self._slot]

    @property
    def warning(self) -> str | None:
        """What to tell the player about the file."""
        if self.last_error or not self.skipped:
            return self.last_error
        names = ", ".join(self.skipped)[:200]
        return plain(f"In the settings file {self.path}, these cannot be used and are passed over: {names}.")

    def change(self, **values: object) -> None:
        self._update(lambda: self._document.update(values))

    def change_identity(self, **values: object) -> None:
        self._update(lambda: self._own().update(values))

    def keep_token(self, server: str, token: str | None) -> None:
        def keep() -> None:
            tokens = self._own().setdefault("tokens", {})
            if token:
                tokens[server] = token
            else:
                tokens.pop(server, None)

        self._update(keep)

    def close(self) -> None:
        if self._slot_lock:
            self._slot_lock.release()

    def _own(self) -> Document:
        """This terminal's entry in `players`, which is made if it is missing."""
        players: list[Document] = self._document.setdefault("players", [])
        players += [{} for _ in range(len(players), self._slot + 1)]
        return players[self._slot]

    def _parse(self) -> None:
        self._own()
        self.skipped = []
        self.values = self._usable(self._document | {"players": []}, SavedSettings)
        for entry in self._document["players"]:
            tokens = {}
            for server, token in entry.get("tokens", {}).items():
                try:
                    tokens[server] = msgspec.convert(token, Token)
                except ValueError:
                    self.skipped.append(f"the token for {server}")
            self.values.players.append(self._usable(entry | {"tokens": tokens}, Identity))

    def _usable(self, fields: Document, kind: type[S]) -> S:
        """Reads field by field, so that a bad one costs no other. A choice may be in any letter case."""
        types = {known.name: known.type for known in msgspec.structs.fields(kind)}
        usable = {}
        for name, value in fields.items():
            if name not in types:
                self.skipped.append(f"{name} (no such setting)")
                continue
            is_choice = get_origin(types[name]) is Literal
            if is_choice and isinstance(value, str):
                value = value.strip().lower()
            try:
                usable[name] = msgspec.convert(value, types[name], strict=False)
            except ValueError as error:
                why = f"one of {', '.join(get_args(types[name]))}" if is_choice else str(error)
                self.skipped.append(f"{name} ({why})")
        return kind(**usable)

    def _update(self, edit: Callable[[], None]) -> None:
        """Edits what is on disk now, as another terminal may have saved since this one read."""
        if self.last_error is None:
            try:
                with self._lock("write"):
                    self._document = self._read()
                    edit()
                    self._write()
            except (OSError, ValueError) as error:
                self._give_up(error)
        if self.last_error:
            edit()
        self._parse()

    def _give_up(self, error: Exception) -> None:
        cause = str(error)
        if isinstance(error, Timeout):
            cause = "is locked by another program"
        elif isinstance(error, OSError):
            cause = f"cannot be used ({error.strerror})"
        self.last_error = plain(
            f"The settings file {self.path} {cause}. It is left as it is, and nothing is saved."
        )

    def _read(self) -> Document:
        try:
            with self.path.open("rb") as file:
                document = json.loads(file.read(_MAX_BYTES) or "{}")
            outline = msgspec.convert(document, _Outline, strict=False)
        except FileNotFoundError:
            return {}
        except UnicodeError:
            raise ValueError("is damaged (it is not UTF-8 text)") from None
        except (ValueError, RecursionError) as error:
            raise ValueError(f"is damaged ({str(error)[:120]})") from None
        if outline.version > VERSION:
            raise ValueError("is from a newer Impatience")
        return dict(document)

    def _write(self) -> None:
        content = msgspec.json.encode(msgspec.to_builtins(SavedSettings()) | self._document)
        target = self.path.resolve()
        descriptor, draft = tempfile.mkstemp(dir=target.parent)  # readable by its owner alone
        try:
            with open(descriptor, "wb") as file:
                file.write(msgspec.json.format(content) + b"\n")
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, target)
        except OSError:
            os.unlink(draft)
            raise

    def _take_slot(self) -> None:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        for self._slot in itertools.count():
            with suppress(Timeout):
                lock = self._lock(str(self._slot + 1))
                lock.acquire(blocking=False)
                self._slot_lock = lock
                return

    def _lock(self, name: str) -> FileLock:
        """The system drops it when the process dies."""
        return FileLock(self.path.with_name(f".{self.path.name}.{name}.lock"), timeout=_LOCK_WAIT_S)
