"""`demo`: the whole road on a temporary copy of the example, with a recorded reply in place of a model."""

import shutil
import tempfile
from datetime import date
from pathlib import Path

from dream_pass import dream
from dream_pass.planner import Request
from dream_pass.verbs import Call, Output, check
from memory_core.actions import check as checking
from memory_core.actions import undo
from memory_core.base import state
from memory_core.claude.locate import Location
from memory_core.claude.options import Options
from memory_core.claude.workspace import Workspace
from memory_core.folder.snapshot import take
from memory_core.llm.model import Answer, Model, Tier
from memory_core.llm.prompts import Prompt
from memory_core.screen import report
from memory_core.store.folder import Store

_PACKAGE = Path(__file__).parents[1]
# In the package once installed, and beside it in a checkout.
_EXAMPLE = next(path for path in (_PACKAGE / "example", _PACKAGE.parent / "example") if path.is_dir())
_THE_EXAMPLES_TODAY = date(2026, 10, 15)


class _Recording:
    name = "the recording"

    def fork(self, prompt: Prompt) -> None:
        return None

    def complete(self, tier: Tier, prompt: Prompt) -> Answer:
        return Answer((_EXAMPLE / "reply.json").read_text("utf-8"))


def demo(call: Call) -> Output:
    with tempfile.TemporaryDirectory(prefix="dream-pass-demo-") as scratch:
        folder = Path(shutil.copytree(_EXAMPLE / "memory", Path(scratch) / "memory"))
        options = Options(transcriptsDir=str(_EXAMPLE / "transcripts"))
        try:
            return _show(Workspace(Location(folder, "the demo"), options, today=_THE_EXAMPLES_TODAY))
        finally:
            shutil.rmtree(state.of_folder(folder, ""), ignore_errors=True)


def _show(workspace: Workspace) -> Output:
    store = Store.of(workspace)
    original = take(workspace.folder).notes
    findings = check.text(workspace.folder, checking.check(workspace))
    run = dream.dream(workspace, Model(_Recording()), Request()).run
    if run.status != "applied":
        return Output(report.details(run), 1)
    diffs = "\n".join(report.diffs(store.history.texts(run)))
    undone = undo.undo(workspace).run
    is_same = take(workspace.folder).notes == original
    verdict = f"Verified: all {len(original)} files are back, byte for byte, with their times and modes."
    sections = [
        "A dream over a temporary copy of an invented project's memory.\n"
        "The model's reply is recorded (example/reply.json): no model is called, and no account is needed.",
        f"== Findings\n{findings}",
        f"== Diff{diffs}",
        f"== Summary\n{report.details(run)}",
        f"== Undo\n{report.headline(undone)}\n{verdict if is_same else 'The folder is NOT as it was.'}",
    ]
    return Output("\n\n".join(sections), int(not is_same))
