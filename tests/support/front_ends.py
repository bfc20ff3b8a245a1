"""One user at the shell, the slash commands and the buttons, all in this process and on one folder.

    def test_it(user, front_end):
        fill(user.folder, a="Alpha.")
        shown = user.do(front_end, shell="forget a --yes", slash="forget a --yes", buttons=["forget a", "Forget it"])

`tests/front_ends/conftest.py` has both fixtures. Elsewhere, `User()` does as well.
"""

import io
import json
import os
import shlex
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path

import serve

from dream_pass import cli
from memory_core.base import state
from memory_core.base.values import now
from memory_core.claude import locate
from memory_core.relay.jobs import Job
from memory_core.relay.messages import Ask, Occurrences, Result
from memory_core.relay.wire import Wire
from memory_core.screen.view import Band, Button, Pane

FRONT_ENDS = ("shell", "slash", "button")


@dataclass
class Shown:
    """What came of one thing that the user did. A button has no exit status: 1 stands for an error in red."""

    code: int
    text: str
    messages: list = field(default_factory=list)

    @property
    def buttons(self):
        """Those of a pane come before those of the band."""
        views = [each for kind in (Pane, Band) for each in reversed(self.messages) if isinstance(each, kind)]
        return [cell for view in views for row in view.rows for cell in row.cells if isinstance(cell, Button)]

    def button(self, label):
        found = [each for each in self.buttons if each.label == label]
        found += [each for each in self.buttons if label in each.label]
        assert found, f"There is no {label} button in:\n{self.text}"
        return found[0]


class RecordingWire(Wire):
    """Keeps what is sent, and answers for the host's models."""

    def __init__(self, answer, conversation=""):
        super().__init__(io.BytesIO(), io.BytesIO())
        self.sent = []
        self._answer = answer
        self._conversation = conversation

    def send(self, *messages):
        self.sent += messages

    def ask(self, request):
        if isinstance(request, Occurrences):
            return json.dumps([self._conversation.count(text) for text in request.texts]).encode()
        if not isinstance(request, Ask):
            return b'{"decision": "allow"}'
        reply = self._answer("".join(part.text for part in request.parts))
        text = reply if isinstance(reply, str) else json.dumps(reply)
        return json.dumps({"isAnswered": True, "text": text, "usage": {"input_tokens": 100}}).encode()


class User:
    """In the working directory, with the folder that Claude Code would use there."""

    def __init__(self, session="this-session"):
        self.session = session
        self.folder = locate.locate(Path.cwd(), os.environ).folder
        self.folder.mkdir(parents=True, exist_ok=True)
        # A model's reply by the tag that opens its prompt: a text, JSON, or a function of the prompt.
        self.replies = {"[memory-fork:judge]": "SKIP", "[dream-pass:gate]": "NO"}
        self.prompts = []
        # All that Claude has before it.
        self.conversation = ""
        self._last = Shown(0, "")

    def do(self, front_end, *, shell, slash, buttons):
        """The same thing in one of three ways. `buttons` is a `/dream` command, then the labels to press."""
        if front_end == "shell":
            return self.shell(*shlex.split(shell))
        if front_end == "slash":
            return self.slash(slash)
        shown = self.slash(buttons[0], has_screen=True)
        for label in buttons[1:]:
            shown = self.press(label)
        return shown

    def shell(self, *words, typed=""):
        printed, stdin = io.StringIO(), sys.stdin
        sys.stdin = io.StringIO(typed)
        try:
            with redirect_stdout(printed), redirect_stderr(printed):
                code = cli.main([str(word) for word in words])
        except SystemExit as stop:
            code = stop.code
        finally:
            sys.stdin = stdin
        return Shown(code, printed.getvalue())

    def slash(self, arguments="", *, command="dream", has_screen=False):
        return self.send({"kind": "command", "name": command, "arguments": arguments}, is_interactive=has_screen)

    def press(self, label, on=None):
        """A button of what was shown last, or of `on`."""
        return self.send({"kind": "press", "press": (on or self._last).button(label).press})

    def say(self, typed, answer="Done.", **facts):
        """A whole turn, in which Claude left the saving to us."""
        return self.send({"kind": "turn", "at": now(), "typed": [typed], "answer": answer}, is_told=True, **facts)

    def send(self, event, **facts):
        """Any event, as the relay would send it."""
        known = {"session": self.session, "launched_in": Path.cwd(), "version": "9.0.0", "is_interactive": True}
        job = Job.model_validate({"event": event, "facts": known | facts, "options": {}})
        wire = RecordingWire(self._answer, self.conversation)
        state.close_to_others()
        with serve.reporting(job.event, job.facts, wire):
            workspace = job.workspace()
            serve.record(job, workspace)
            with serve.tidying_up(job, workspace):
                serve.perform(job, workspace, wire)
        self._last = _shown(wire.sent)
        return self._last

    def _answer(self, prompt):
        self.prompts.append(prompt)
        reply = self.replies.get(prompt[: prompt.index("]") + 1], {})
        return reply(prompt) if callable(reply) else reply


def _shown(messages):
    results = [each for each in messages if isinstance(each, Result)]
    rows = [row for each in messages if isinstance(each, Band | Pane) for row in each.rows]
    lines = [each.text for each in results] + [" ".join(map(_words, row.cells)) for row in rows]
    if results:
        code = results[-1].exit_code
    else:
        code = int(any(getattr(cell, "colour", None) == "error" for row in rows[:1] for cell in row.cells))
    return Shown(code, "\n".join(lines), messages)


def _words(cell):
    return next((getattr(cell, name) for name in ("text", "label", "source") if hasattr(cell, name)), "")
