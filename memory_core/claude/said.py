"""What the user said. Saves, dreams, quotes and the replay of rules all go by this one definition.

    Theirs                                                Not theirs
    a prompt, and a slash command's arguments             what was pasted into it, or added to it by Claude Code
    a message typed while Claude worked                   a prompt that a program sent, or that a subagent was given
    the reason with a No, and the note with a Yes         a plan that Claude wrote, a summary, a notification
    an answer to Claude's question, typed and not picked  a local command, and what any tool printed
                                                          what they took back: rewound, or withdrawn from the queue

The relay passes on a turn as it ends, and the functions here take the user's part out of that. `listener.py` puts
the rows of a transcript through the same functions.
"""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from pydantic import Field

from memory_core.base.values import Value
from memory_core.claude import quotes
from memory_core.claude.quotes import Said

# How Claude Code begins the result of a call that the user turned down, in a conversation and in a subagent.
REFUSALS = ("The user doesn't want to proceed with this tool use.", "Permission for this tool use was denied.")
INTERRUPTION = "[Request interrupted by user"
BEFORE_A_REASON = " user said:\n"
_AFTER_A_REASON = "\n\nNote: The user's next message may contain"
LOCAL_COMMAND = "<local-command-"
# How rows begin that the user did not type. Transcripts from before `origin` have no other sign.
_PLUMBING = (
    LOCAL_COMMAND,
    INTERRUPTION,
    "<bash-",
    "<task-notification",
    "<agent-notification",
    "<teammate-message",
    '{"task_id"',
    "[dream-pass",
    "[memory-fork",
    "Caveat: The messages below",
    "This session is being continued",
)


class Option(Value):
    label: str = ""


class Question(Value):
    question: str = ""
    options: tuple[Option, ...] = ()
    # Several answers are joined with commas.
    is_multiple: bool = Field(False, alias="multiSelect")


class Annotation(Value):
    notes: str = ""


class Answers(Value):
    """Claude Code's record of an `AskUserQuestion`."""

    questions: tuple[Question, ...]
    # Both are keyed by the question.
    answers: dict[str, str | list[str] | float]
    annotations: dict[str, Annotation] = Field(default_factory=dict)
    response: str = ""
    # Set if nobody was there, and the dialog answered by itself.
    timeout: float | None = Field(None, alias="afkTimeoutMs")


class Words(NamedTuple):
    """Text in which the user had a hand, and what Claude had said just before."""

    text: str
    after: str = ""

    def said(self, at: datetime, session: str, row: str) -> Iterator[Said]:
        if text := quotes.typed_part(self.text):
            proposal = quotes.proposal_in(self.after) if quotes.is_assent(text) else ""
            yield Said(text=text, at=at, session=session, proposal=proposal, row=row)


def is_plumbing(text: str) -> bool:
    return text.lstrip().startswith(_PLUMBING)


def reason_in(error: str) -> str:
    """What was typed with a No, out of the result of the call that it refused."""
    if not error.startswith(REFUSALS):
        return ""
    return error.partition(BEFORE_A_REASON)[2].partition(_AFTER_A_REASON)[0]


def can_imitate_a_refusal(tool: str) -> bool:
    """An MCP server words its own errors from the first letter, so there the text alone proves nothing."""
    return tool.startswith("mcp__")


def in_answers(record: Answers) -> Iterator[Words]:
    """An option's label is Claude's wording, even when the user picks it."""
    if record.timeout is not None:
        return
    for asked in record.questions:
        answer = record.answers.get(asked.question, "")
        rest = f", {', '.join(answer) if isinstance(answer, list) else answer}, "
        picked = [option.label for option in asked.options if asked.is_multiple or rest == f", {option.label}, "]
        for label in sorted(picked, key=len, reverse=True):
            rest = rest.replace(f", {label}, ", ", ", 1)
        yield Words(rest.strip(", "), asked.question)
        yield Words(record.annotations.get(asked.question, Annotation()).notes, asked.question)
    yield Words(record.response)
