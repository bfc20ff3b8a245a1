"""`/dream`, in Claude Code. With a screen, long work goes to the band and lists go to a pane; without, both print."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from dream_pass import hosted
from dream_pass.commands import Output, check, doctor, forget, lock, log, review, run, where, why
from dream_pass.reading import Request
from memory_core.errors import UsageError
from memory_core.relay.jobs import Facts
from memory_core.relay.messages import Result, Signal
from memory_core.relay.wire import Wire
from memory_core.runs import Run
from memory_core.screen import bands, press
from memory_core.screen.view import Page, Press
from memory_core.store import undo
from memory_core.store.folder import Store
from memory_core.text import one_line
from memory_core.workspace import Workspace

HELP = """\
/dream                    tidy the memory folder now
/dream preview            show what a dream would do, and write nothing
/dream deep               read every memory, in batches
/dream stop               cancel the dream; nothing is written
/dream show               the history: files, reasons, diffs, tokens
/dream undo [ID] [FILE]   take back the last dream, or one run or file
/dream redo               take back the last undo
/dream review             accept or reject held changes
/dream check              findings and index headroom, with no model
/dream why FILE           your own words behind a memory
/dream lock FILE          protect a memory; unlock FILE lifts that
/dream forget FILE        remove a memory for good
/dream where              the folder, and what decided it
/dream doctor             why nothing happens
/memory-fork              saves; /memory-fork undo takes back the last"""


@dataclass(frozen=True)
class Slash:
    workspace: Workspace
    facts: Facts
    wire: Wire
    # The doctor's line about saving, which is the other half's to give.
    saving: tuple[bool, str]

    def answer(self, typed: str) -> Output:
        verb, _, rest = " ".join(typed.split()).partition(" ")
        workspace = self.workspace
        alone: dict[str, Callable[[], Output]] = {
            "": self._dream,
            "preview": lambda: self._dream(is_preview=True),
            "deep": lambda: self._dream(is_deep=True),
            "stop": self._stop,
            "redo": lambda: self._done(undo.redo(Store.of(workspace), workspace.session)),
            "check": lambda: check.check(workspace),
            "where": lambda: where.where(workspace),
            "doctor": lambda: doctor.doctor(workspace, self.facts.version, (self.saving,)),
            "help": lambda: Output(HELP),
        }
        with_words: dict[str, Callable[[str], Output]] = {
            "show": self._show,
            "undo": self._undo,
            "review": self._review,
        }
        with_file: dict[str, Callable[[str], Output]] = {
            "why": lambda file: why.why(workspace, _unquoted(file)),
            "lock": lambda file: lock.set_lock(workspace, _unquoted(file), is_locked=True),
            "unlock": lambda file: lock.set_lock(workspace, _unquoted(file), is_locked=False),
            "forget": self._forget,
        }
        verb = verb.lower()
        if verb in alone and not rest:
            return alone[verb]()
        if verb in with_words or (verb in with_file and rest):
            return (with_words | with_file)[verb](rest)
        return Output(f"`/dream {one_line(typed, 40)}` is not one of these, so nothing was done.\n{HELP}", 2)

    def _dream(self, *, is_preview: bool = False, is_deep: bool = False) -> Output:
        said: list[str] = []

        def progress(text: str) -> None:
            # Once the dream has begun, a screen gets the prompt back. The cost of a deep one comes first.
            # A preview keeps the command open, since the host seats only a pane that a command is waiting for.
            if not said and self.facts.is_interactive and not is_preview:
                opening = f"This {text}." if is_deep else "Dreaming in the background."
                self.wire.send(Result(text=f"{opening} `/dream stop` cancels."))
            said.append(text)

        outcome = hosted.typed_dream(self.workspace, self.wire, Request(is_preview, is_deep, progress=progress))
        if is_preview and outcome.run.status == "preview" and self.facts.is_interactive:
            return self._pane("preview")
        output = run.report(self.workspace, outcome, accept="/dream review accept preview", review="/dream review")
        return Output(f"Dream: {said[0]}\n{output.text}", output.exit_code) if is_deep and said else output

    def _stop(self) -> Output:
        if self.facts.is_dreaming:
            self.wire.send(Signal(type="stop"))
            return Output("Stopping the dream. Unless the band shows its result, nothing is written.")
        is_elsewhere = Store.of(self.workspace).is_dreaming
        return Output(
            "The dream that is running belongs to another conversation or shell. Stop it there."
            if is_elsewhere
            else "No dream is running."
        )

    def _show(self, run_id: str) -> Output:
        if not self.facts.is_interactive:
            return log.log(self.workspace, run_id=run_id, limit=5)
        return self._pane("run", id=run_id and Store.of(self.workspace).history.find(run_id).run.id)

    def _undo(self, words: str) -> Output:
        first, _, rest = words.partition(" ")
        run_id, file = (first, rest) if re.fullmatch(r"\d[\dTZ:.-]*", first, re.IGNORECASE) else ("", words)
        return self._done(undo.undo(Store.of(self.workspace), run_id, _unquoted(file), self.workspace.session))

    def _review(self, words: str) -> Output:
        match words.lower().split():
            case [] if self.facts.is_interactive:
                return self._pane("inbox")
            case []:
                return review.listing(
                    self.workspace, "Answer with `/dream review accept ID` or `reject ID`. ID may be `all`."
                )
            case ["accept" | "reject" as answer, item_id]:
                output = (review.accept if answer == "accept" else review.reject)(self.workspace, item_id)
                self.wire.send(bands.inbox(self.workspace.folder))
                return output
        raise UsageError("Type `/dream review`, `/dream review accept ID` or `/dream review reject ID`.")

    def _forget(self, words: str) -> Output:
        file = re.sub(r"(?:^| )--yes(?: |$)", "", words)
        name = forget.target(self.workspace, _unquoted(file))
        if file != words:
            return forget.forget(self.workspace, name)
        if self.facts.is_interactive:
            return self._pane("forget", file=name)
        return Output(f"{forget.question(name)}\nTo go ahead: /dream forget {name} --yes", 1)

    def _done(self, done: Run) -> Output:
        self.wire.send(bands.outcome(self.workspace.folder, done))
        return Output.of_run(done)

    def _pane(self, page: Page, id: str = "", file: str = "") -> Output:
        self.wire.send(
            press.page(self.workspace, Press(folder=str(self.workspace.folder), page=page, id=id, file=file))
        )
        return Output("")


def _unquoted(file: str) -> str:
    return file.strip("\"'`").removeprefix("@")
