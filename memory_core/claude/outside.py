"""Whether a conversation holds text from the web or an MCP tool, which may have been written to be remembered.

Such text stays in a conversation, and in its summary, after the turn that read it. So the answer lasts until `/clear`,
which begins a conversation with a new id.
"""

from memory_core.base import failures
from memory_core.base.patterns import regex
from memory_core.claude import noted

_TOOLS = regex(r"Web(?:Fetch|Search)$|mcp__(?!dream-pass__memory_questions$)|\w*Mcp")  # That one is ours.
_FETCH = regex(
    r"\b(?:curl|wget|Invoke-WebRequest|gh (?:api|(?:issue|pr)(?! (?:create|comment|merge|close|edit|ready)\b)) )"
    r"(?P<arguments>[^;&|\n]*)"
)
_THIS_MACHINE = regex(r"(?<![^\s'\"])(?:https?://)?(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?(?:/\S*)?(?![^\s'\"])")
_MAY_BE_A_HOST = regex(r"\w\.\w|://|[$`\\]")


def is_read_by(tool: str, command: str) -> bool:
    if _TOOLS.match(tool):
        return True
    for fetch in _FETCH.finditer(command):
        # To try the server that is being worked on reads nothing but the project.
        rest, local = _THIS_MACHINE.subn("", fetch["arguments"])
        if not local or _MAY_BE_A_HOST.search(rest):
            return True
    return False


def has_entered(session: str, *, just_now: bool = False) -> bool:
    with failures.going_on("Taking it that this conversation has read outside text"):
        if just_now:
            noted.of(session).set(has_read_outside=True)
        return noted.of(session).load().has_read_outside
    return True
