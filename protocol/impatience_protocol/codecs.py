"""Messages as bytes: msgpack in binary frames, or the same as JSON in text frames."""

import re
from functools import cache
from types import ModuleType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import msgspec
from msgspec import Struct

from impatience_protocol.asking import Number
from impatience_protocol.boards import Grade, Strength, VariantId
from impatience_protocol.errors import Code, Refused
from impatience_protocol.messages import Answer, AnyMessage, Message
from impatience_protocol.requests import AnyRequest, Request
from impatience_protocol.text import plain
from impatience_protocol.tournaments import Action, Format
from impatience_protocol.views import Watching

VERSION = 1

_BAD_BYTES = (msgspec.DecodeError, RecursionError, UnicodeDecodeError)
_REQUEST_TYPES = {kind.__struct_config__.tag for kind in get_args(AnyRequest)}
_MESSAGE_TYPES = {kind.__struct_config__.tag for kind in get_args(AnyMessage)}
_CHOICES = {"variant": VariantId, "grade": Grade, "strength": Strength, "watching": Watching}
_CHOICES |= {"format": Format, "action": Action}


class Unreadable(Exception):
    """Bytes that cannot be answered, as not even an id can be read from them."""


class BadRequest(Refused):
    """A request that has an id, and something else wrong with it."""

    def __init__(self, request_id: int, code: Code, message: str) -> None:
        super().__init__(code, message)
        self.id = request_id


class _Envelope(Struct):
    type: Any = None
    id: Number | None = None


class Codec:
    def __init__(self, name: str, dialect: ModuleType, *, is_text: bool) -> None:
        self.subprotocol = f"impatience.v{VERSION}.{name}"
        self.is_text = is_text
        self.encode = dialect.Encoder().encode
        self._name = name
        self._decode = dialect.decode
        self._request = dialect.Decoder(AnyRequest).decode
        self._message = dialect.Decoder(AnyMessage).decode
        self._envelope = dialect.Decoder(_Envelope).decode

    def read_request(self, data: bytes) -> Request:
        try:
            request: Request = self._request(data)
        except _BAD_BYTES as error:
            kind, request_id = self._open(data)
            if request_id is None:
                raise Unreadable("A request needs an id: a whole number from 0.") from None
            if kind not in _REQUEST_TYPES:
                reason = "This server knows no such type of request."
                raise BadRequest(request_id, Code.UNKNOWN_REQUEST, reason) from None
            if self.is_text and type(error) is msgspec.DecodeError:  # and yet its envelope could be read
                reason = "The text holds half of a surrogate pair, which is no character."
                raise BadRequest(request_id, Code.MALFORMED, reason) from None
            raise BadRequest(request_id, Code.MALFORMED, _explain(error)) from None
        return request

    def read_message(self, data: bytes | str) -> Message | None:
        """Reads a message, also from a newer server.

        An enum value that this code does not know is kept as it came. News of an unknown type gives None, and
        an answer of an unknown type gives a bare `Answer`, so that its request does not wait for ever.
        """
        try:
            message: Message = self._message(data)
        except _BAD_BYTES:
            kind, request_id = self._open(data)
            if kind not in _MESSAGE_TYPES:
                return None if request_id is None else Answer(request_id)
            try:
                message = self._decode(data, type=_with_open_enums(AnyMessage))
            except _BAD_BYTES as error:
                raise Unreadable(_explain(error)) from None
        return message

    def _open(self, data: bytes | str) -> tuple[str | None, int | None]:
        if self.is_text and isinstance(data, bytes):
            # Half a surrogate pair stops the decoder even in a field that it skips, and would hide the id.
            data = re.sub(rb"\\u[dD][89a-fA-F]", rb"\\u00", data)
        try:
            envelope = self._envelope(data)
        except _BAD_BYTES:
            raise Unreadable(f"A message must be a {self._name} map with a type and a numeric id.") from None
        return envelope.type if isinstance(envelope.type, str) else None, envelope.id


MSGPACK = Codec("msgpack", msgspec.msgpack, is_text=False)
JSON = Codec("json", msgspec.json, is_text=True)
CODECS = {codec.subprotocol: codec for codec in (MSGPACK, JSON)}


def json_schema() -> dict[str, Any]:
    (request, message), definitions = msgspec.json.schema_components(
        [AnyRequest, AnyMessage], ref_template="#/$defs/{name}"
    )
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"Impatience protocol, version {VERSION}",
        "anyOf": [{"$ref": "#/$defs/AnyRequest"}, {"$ref": "#/$defs/AnyMessage"}],
        "$defs": {"AnyRequest": request, "AnyMessage": message, **definitions},
    }


@cache
def _with_open_enums(kind: Any) -> Any:
    """The same type with each `Literal` widened, as to `str`. A struct that holds one becomes a subclass."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Literal:
        return type(arguments[0])
    if origin is Annotated:
        return Annotated[_with_open_enums(arguments[0]), *arguments[1:]]
    if origin:
        generic: Any = Union if origin is UnionType else origin
        return generic[tuple(map(_with_open_enums, arguments))]
    if not (isinstance(kind, type) and issubclass(kind, Struct)):
        return kind
    widened = []
    for field in msgspec.structs.fields(kind):
        if (wide := _with_open_enums(field.type)) != field.type:
            default = msgspec.field(default=field.default, default_factory=field.default_factory)  # type: ignore[call-overload]
            widened.append((field.name, wide, default))
    return msgspec.defstruct(kind.__name__, widened, bases=(kind,), kw_only=True) if widened else kind


def _explain(error: Exception) -> str:
    found = re.fullmatch(r"(.*) - at `\$.*?(\w+)(?:\[\d+\])?`", str(error), re.DOTALL)
    if found is None:
        return f"The message is malformed: {plain(str(error))[:120]}."
    problem, name = found.groups()
    if name in _CHOICES:
        return f"The {name} must be one of: {', '.join(get_args(_CHOICES[name]))}."
    if name == "best_of":
        return "A tie is the best of 1, 3, 5, 7 or 9 races."
    return f"Bad value for {name}: {plain(problem).replace('`', '')[:120]}."
