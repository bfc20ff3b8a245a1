"""What the user sees of the saves of one job: the band, and the standard error of a headless run."""

from datetime import timedelta

from memory_core.base.values import now
from memory_core.changes.runs import Run
from memory_core.claude.workspace import Workspace
from memory_core.relay.messages import Signal
from memory_core.relay.wire import Wire
from memory_core.screen import bands, report
from memory_core.screen.view import Band, line
from memory_core.store.erasing.owed import Owed
from memory_core.store.folder import Store
from memory_core.store.runs import quiet
from memory_fork.saving import Outcome

_TIME_TO_SEE = timedelta(minutes=1)
_EARLIER_SHOWN = 3


class Progress:
    def __init__(self, workspace: Workspace, wire: Wire) -> None:
        self._workspace = workspace
        self._wire = wire
        self._outcomes: list[Outcome] = []
        self._has_shown_work = False

    def updating(self, lesson: str) -> None:
        self._has_shown_work = True
        self._wire.send(bands.working("memory", f"Memory: updating … {lesson}"))

    def add(self, outcome: Outcome) -> None:
        self._outcomes.append(outcome)
        run = quiet.note(self._workspace.folder, outcome.run)
        if run.status == "failed":
            self._wire.send(Signal(type="failed", text=report.headline(run)))
        elif outcome.is_request_in_review:
            self._wire.send(Signal(type="failed", text=f"Memory: {run.note}, since {run.held[-1].why}"))

    def finish(self) -> str | None:
        """Show the outcome. Returns the last failure, if there was one."""
        notable = [each.run for each in self._outcomes if each.is_worth_showing]
        if notable:
            self._wire.send(self._band(notable))
        elif self._has_shown_work or (self._outcomes and not self._is_last_save_fresh()):
            self._wire.send(Band(slot="memory"))
        if any(each.run.held or each.has_offered_rule for each in self._outcomes):
            self._wire.send(bands.inbox(self._workspace.for_dreams()))
        return next((run.note for run in reversed(notable) if run.status == "failed"), None)

    def _band(self, runs: list[Run]) -> Band:
        """The last run has the buttons."""
        *earlier, last = runs
        rows = []
        for run in earlier[-_EARLIER_SHOWN:]:
            rows.append(line(report.headline(run), "error" if run.status == "failed" else None))
        rows += bands.outcome(self._workspace.folder, last).rows
        rows += [row for run in self._unerased(last) for row in bands.copies_remain(self._workspace.folder, run)]
        notes = [run.note for run in runs if run.status != "failed" and run.note not in report.headline(run)]
        rows += [line(f"Memory: {note}") for note in dict.fromkeys(notes)]
        return Band(slot="memory", rows=rows)

    def _unerased(self, last: Run) -> list[Run]:
        """This conversation's other runs whose copies wait for a yes, such as Claude's own in this turn."""
        marks = Owed(self._workspace.folder, "spoken").marks() - {last.id}
        history = Store.of(self._workspace).history
        found = [past.run for run_id in sorted(marks) if (past := history.load(run_id))]
        return [run for run in found if run.session == self._workspace.session][-_EARLIER_SHOWN:]

    def _is_last_save_fresh(self) -> bool:
        """A SKIP clears the band, but not before the user could see a save."""
        last = next(iter(Store.of(self._workspace).history), None)
        return last is not None and now() - last.run.at < _TIME_TO_SEE
