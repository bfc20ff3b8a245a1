"""Finding what the user said among the rows of one transcript. `said.py` says what counts."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from pydantic import Field

from memory_core.base.values import Value
from memory_core.claude import attendance, quotes, rows
from memory_core.claude.quotes import Said
from memory_core.claude.rows import Attachment, Block, Row
from memory_core.claude.said import (
    LOCAL_COMMAND,
    Answers,
    Words,
    can_imitate_a_refusal,
    in_answers,
    is_plumbing,
    reason_in,
)

_PLAN = "Implement the following plan:"
_AFTER_A_PLAN = "\n\nUser feedback on this plan: "


class _Answered(Value):
    record: Answers = Field(alias="toolUseResult")


class _Fork(NamedTuple):
    """Where the conversation stood as a prompt came, so that we can go back there as the user did."""

    line: int
    last_answer: bytes


@dataclass
class Listener:
    """Hears the lines of one transcript in order. A later line can show that earlier words were not the user's."""

    session: str
    # For a row that gives no time.
    modified: datetime
    # By the number of their line.
    heard: dict[int, list[Said]] = field(default_factory=dict)
    _last_answer: bytes = b""
    _seen: set[str] = field(default_factory=set)
    _imitators: set[str] = field(default_factory=set)
    # For a row of Claude Code's own, the message that it follows; and for a message, the prompt that followed it.
    _follows: dict[str, str] = field(default_factory=dict)
    _forks: dict[str, _Fork] = field(default_factory=dict)
    _queued: dict[int, Row] = field(default_factory=dict)
    _removed: dict[int, Row] = field(default_factory=dict)
    _given_rows: set[str] = field(default_factory=set)
    # The line of a slash command that may turn out to be a local one.
    _command: int | None = None
    _is_recent: bool = False
    _entrypoint: str = ""

    def hear(self, number: int, line: bytes) -> None:
        # Nearly all of a transcript is tool traffic, and searching is far cheaper than parsing.
        # Inside a JSON string these quotation marks would be escaped, so no typed text matches.
        if b'"api-request' in line[:30]:
            return
        if b'"tool_result"' in line:
            if b"he user said:" in line or b'"userFeedback"' in line or b'"answers"' in line or b'"user_' in line:
                self._hear_row(number, line)
        elif b'"user"' in line or b'"queue' in line or b'"system"' in line or b'"mcp__' in line:
            self._hear_row(number, line)
        elif b'"assistant"' in line and b'"text"' in line:
            self._last_answer = line

    def finish(self) -> dict[int, list[Said]]:
        """Older versions kept no other trace of a message that Claude was given in mid-turn than its queueing."""
        delivered = self._removed if self._is_recent else self._removed | self._queued
        for number, row in delivered.items():
            text = rows.text_of(row.content).strip()
            if text not in self._given_rows and not is_plumbing(text):
                self._keep(number, row, Words(text))
        return dict(sorted(self.heard.items()))

    def _hear_row(self, number: int, line: bytes) -> None:
        row = rows.parse(Row, line)
        if row is None or row.uuid in self._seen:
            return
        if row.uuid:
            self._seen.add(row.uuid)
        self._entrypoint = row.entrypoint or self._entrypoint
        self._is_recent = self._is_recent or row.prompt_source is not None
        if row.type == "assistant":
            self._imitators.update(call.id for call in row.blocks("tool_use") if can_imitate_a_refusal(call.name))
            self._last_answer = line if row.text else self._last_answer
        elif row.type == "queue-operation":
            self._hear_queueing(number, row)
        elif row.attachment and row.attachment.type == "queued_command":
            self._hear_in_mid_turn(number, row, row.attachment)
        elif row.type == "user" and (results := row.blocks("tool_result")):
            self._hear_replies(number, row, results, line)
        elif row.type == "user" and not (row.is_meta or row.is_summary or row.is_sidechain):
            self._hear_prompt(number, row)
        elif row.uuid and row.parent and not row.is_summary:
            self._follows[row.uuid] = self._follows.get(row.parent, row.parent)

    def _hear_prompt(self, number: int, row: Row) -> None:
        self._go_back_if_rewound(number, row)
        text = row.text.lstrip()
        self._unqueue(text)
        if text.startswith(LOCAL_COMMAND) and self._command is not None:
            self.heard.pop(self._command, None)
        self._command = number if text.startswith("<command-") and not row.origin else None
        if row.plan is not None or (text.startswith(_PLAN) and not row.origin):
            self._keep(number, row, Words(row.plan_feedback or text.partition(_AFTER_A_PLAN)[2]))
        elif self._is_typed(row, text):
            self._keep(number, row, Words(text, self._answer_before(text)))

    def _is_typed(self, row: Row, text: str) -> bool:
        if row.origin:
            return row.origin.kind == "human"
        if is_plumbing(text):
            return False
        if row.prompt_source == "sdk":
            return attendance.was_a_persons(self.session, row.entrypoint or "")
        return row.prompt_source != "system"

    def _answer_before(self, text: str) -> str:
        """Only a yes refers to it, so it is seldom worth parsing."""
        answer = rows.parse(Row, self._last_answer) if quotes.is_assent(text.strip()) else None
        return answer.text if answer else ""

    def _go_back_if_rewound(self, number: int, row: Row) -> None:
        """Two prompts that follow the same message: the user went back there, and all between is taken back."""
        if row.parent:
            follows = self._follows.get(row.parent, row.parent)
        elif row.position:
            follows = f"the start, {row.position}"
        else:
            return
        if fork := self._forks.get(follows):
            self.heard = {line: said for line, said in self.heard.items() if line < fork.line}
            self._removed = {line: row for line, row in self._removed.items() if line < fork.line}
            self._queued.clear()
            self._last_answer = fork.last_answer
        self._forks[follows] = _Fork(number, self._last_answer)

    def _hear_replies(self, number: int, row: Row, results: list[Block], line: bytes) -> None:
        if row.feedback:
            self._keep(number, row, Words(row.feedback))
        elif row.permission is None:  # A version that records the decision records the reason too.
            for result in results:
                if result.is_error and result.tool_use_id not in self._imitators:
                    self._keep(number, row, Words(reason_in(rows.text_of(result.content))))
        elif row.permission.decision == "accept" and row.permission.source.startswith("user_"):
            self._keep(number, row, Words("" if is_plumbing(row.text) else row.text))
        if any(result.tool_use_id in self._imitators for result in results):
            return
        if b'"answers"' in line and (answered := rows.parse(_Answered, line)):
            self._keep(number, row, *in_answers(answered.record))

    def _hear_in_mid_turn(self, number: int, row: Row, attachment: Attachment) -> None:
        text = rows.text_of(attachment.prompt)
        self._given_rows.add(text.strip())
        self._unqueue(text)
        if row.is_meta or row.is_sidechain or attachment.is_meta or attachment.mode != "prompt":
            return
        origin = attachment.origin or row.origin
        if origin.kind == "human" if origin else not is_plumbing(text):
            self._keep(number, row.but(origin=origin), Words(text))

    def _hear_queueing(self, number: int, row: Row) -> None:
        """`dequeue` is followed by the message's own row, and `remove` gives it to Claude in mid-turn."""
        text = rows.text_of(row.content)
        if row.operation == "enqueue":
            self._queued[number] = row
            return
        meant = [line for line, queued in self._queued.items() if text in ("", rows.text_of(queued.content))]
        if row.operation == "remove" and row.reason is None and meant:
            self._removed[meant[0]] = self._queued.pop(meant[0])
        elif row.operation != "dequeue":
            for line in meant:
                del self._queued[line]

    def _unqueue(self, text: str) -> None:
        """A message that has a row of its own is heard there. Several may have been joined into one."""
        for line, queued in list(self._queued.items()):
            typed = rows.text_of(queued.content).strip()
            if typed in text or (typed.startswith("/") and f">{typed.split()[0]}<" in text):
                del self._queued[line]

    def _keep(self, number: int, row: Row, *all_words: Words) -> None:
        # Under `-p` it is as likely a program that answers for the user as one that prompts for them.
        is_headless = not row.origin and self._entrypoint.startswith("sdk")
        if is_headless and not attendance.was_a_persons(self.session, self._entrypoint):
            return
        for words in all_words:
            for said in words.said(row.at or self.modified, self.session, row.uuid or ""):
                self.heard.setdefault(number, []).append(said)
