"""The JSON that the release's manual describes, by the command that prints it."""

import json
from types import NoneType

from tests.release.shell import RUN, SHAPES, TOKENS, assert_shape

TEXT_OR_NULL = (str, NoneType)
CHECK = SHAPES["check"] | {
    "folder": str,
    "unread": int,
    "findings": [dict.fromkeys(["kind", "file", "message", "severity", "fix"], str)],
}
MEMORY = {
    **dict.fromkeys(["file", "modified"], str),
    **dict.fromkeys(["type", "description", "title", "last_read", "archived"], TEXT_OR_NULL),
    **dict.fromkeys(["locked", "promoted", "checked"], bool),
    **dict.fromkeys(["bytes", "rules"], int),
    "findings": [str],
}
RESULT = {
    **dict.fromkeys(["file", "line"], str),
    **dict.fromkeys(["type", "description"], TEXT_OR_NULL),
    "archived": bool,
    "line_number": (int, NoneType),
    "score": (int, float),
}
OFFER = dict.fromkeys(["id", "memory", "tool", "match"], str) | {"also": [str], "with": [str], "unless": [str]}
FIRING = {"at": str, "call": str, "is_subagent": bool, "outcome": TEXT_OR_NULL, "instead": TEXT_OR_NULL}
RULE = OFFER | {"action": str, "fired": int, "everywhere": bool, "outcomes": dict, "firings": [FIRING]}
FOLDER = {
    "folder": str,
    "exists": (bool, NoneType),
    **dict.fromkeys(["project", "agent", "scope", "error"], TEXT_OR_NULL),
}
PROJECT = FOLDER | {
    **dict.fromkeys(["memories", "bytes", "findings"], int),
    **dict.fromkeys(["last_dream", "moved_to"], TEXT_OR_NULL),
    "checked_in": (bool, NoneType),
    "findings_complete": bool,
    "index": CHECK["index"],
}
TIDIED = FOLDER | CHECK | {"run": (dict, NoneType), "left_alone": TEXT_OR_NULL}
TIDYING_RUN = {"id": TEXT_OR_NULL, "status": str, "tokens": TOKENS, "summary": str}
BY_COMMAND = {
    "check": CHECK,
    "log": {"runs": [RUN | {"models": dict, "by_claude": (dict, NoneType)}]},
    "list": {"memories": [MEMORY], "skipped": dict},
    "search": {"results": [RESULT], "total": int},
    "rule list": {"rules": [RULE], "offers": [OFFER]},
    "rule test": OFFER | {"calls": int, "caught": int, "objected_to": int, "examples": list, "is_partial": bool},
    "projects": {"projects": [PROJECT]},
    "check --all": {"folders": [FOLDER | CHECK]},
    "run --all": {"folders": [TIDIED]},
}


def printed(cli, command, *words, **how):
    data = json.loads(cli(*command.split(), *words, "--json", **how).stdout)
    assert_shape(data, BY_COMMAND[command], command)
    assert data["version"] == 1
    return data


def by_file(items):
    return {item["file"]: item for item in items}
