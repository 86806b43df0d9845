"""Prints the protocol as TypeScript types, so that the pages are checked against the real messages."""

import json
from typing import Any, get_args

from impatience_protocol.boards import Strength, VariantId
from impatience_protocol.codecs import json_schema

SCALARS = {"string": "string", "integer": "number", "number": "number", "boolean": "boolean", "null": "null"}


def spell(schema: dict[str, Any], *, whole: bool = False) -> str:
    """With `whole`, no field is optional: a server sends even those that have their default."""
    if "$ref" in schema:
        return str(schema["$ref"]).rpartition("/")[2]
    if "enum" in schema:
        return " | ".join(map(json.dumps, schema["enum"]))
    if "anyOf" in schema:
        return " | ".join(map(spell, schema["anyOf"]))
    if "properties" in schema:
        fields = (
            f"{name}{'' if whole or name in schema['required'] else '?'}: {spell(field)}"
            for name, field in schema["properties"].items()
        )
        return "{ " + "; ".join(fields) + " }"
    if schema["type"] == "object":
        return f"Record<string, {spell(schema['additionalProperties'])}>"
    if schema["type"] == "array":
        return f"Array<{spell(schema['items'])}>"
    return SCALARS[schema["type"]]


def main() -> None:
    definitions = json_schema()["$defs"]
    sent = {"RoomOptions", *map(spell, definitions["AnyRequest"]["anyOf"])}
    definitions |= {"VariantId": {"enum": get_args(VariantId)}, "Strength": {"enum": get_args(Strength)}}
    for name, schema in definitions.items():
        print(f"export type {name} = {spell(schema, whole=name not in sent)};")
    print('type WithoutId<R> = R extends unknown ? Omit<R, "id"> : never;')
    print("export type Unsent = WithoutId<AnyRequest>;")


if __name__ == "__main__":
    main()
