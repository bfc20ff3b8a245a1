"""Write hooks/protocol.ts from the Python models: `python -m tests.support.protocol`. A test fails when they drift."""

import json

from pydantic import TypeAdapter, create_model

from dream_pass import slash_grammar
from memory_core.claude import said
from memory_core.relay import jobs, messages
from tests.support.tools import ROOT

TARGET = ROOT / "hooks" / "protocol.ts"
_HEAD = "// Generated from memory_core/relay/ by `python -m tests.support.protocol`. Do not edit."
_PLAIN = {"string": "string", "integer": "number", "number": "number", "boolean": "boolean", "null": "null"}


def source():
    # What Python sends has every key. What it reads may leave out those that have a default.
    up = TypeAdapter(messages.Message).json_schema(mode="serialization")
    fields = {field.alias or name: (field.annotation, field) for name, field in jobs.Job.model_fields.items()}
    down = create_model("Job", **fields | {"event": (jobs.Event, ...)}).model_json_schema()
    parts = [_HEAD]
    parts.append(f"export const PROTOCOL = {jobs.PROTOCOL}")
    parts.append(f"export const DREAM_WORDS = {json.dumps(slash_grammar.first_words())}")
    parts.append(f"export const BEFORE_A_REASON = {json.dumps(said.BEFORE_A_REASON)}")
    parts.append(f"export type Message = {_type(up)}")
    parts += [_declaration(name, schema, schema["properties"]) for name, schema in up["$defs"].items()]
    for name, schema in {"Job": down, **down["$defs"]}.items():
        if name not in up["$defs"]:
            parts.append(_declaration(name, schema, schema.get("required", ())))
    return "\n\n".join(parts) + "\n"


def _declaration(name, schema, required):
    fields = [
        f"  {key}{'' if key in required else '?'}: {_type(field)}\n" for key, field in schema["properties"].items()
    ]
    return f"export type {name} = {{\n{''.join(fields)}}}"


def _type(schema):
    if "$ref" in schema:
        return schema["$ref"].rpartition("/")[2]
    if "const" in schema or "enum" in schema:
        return " | ".join(map(json.dumps, schema.get("enum") or [schema["const"]]))
    if alternatives := schema.get("anyOf") or schema.get("oneOf"):
        return " | ".join(map(_type, alternatives))
    if schema.get("type") == "array":
        return f"Array<{_type(schema['items'])}>"
    if schema.get("type") == "object":
        values = schema.get("additionalProperties")
        return f"Readonly<Record<string, {_type(values) if isinstance(values, dict) else 'unknown'}>>"
    return _PLAIN[schema["type"]] if "type" in schema else "unknown"


if __name__ == "__main__":
    TARGET.write_bytes(source().encode())
