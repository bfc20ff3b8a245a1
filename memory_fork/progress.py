"""What the user sees of the saves of one job: the band, and the standard error of a headless run."""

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

_EARLIER_SHOWN = 3


class Progress:
    def __init__(self, workspace: Workspace, wire: Wire) -> None:
        self._workspace = workspace
        self._wire = wire
        self._outcomes: list[Outcome] = []
        self._has_shown_work = False

    def updating(self, lesson: str) -> None:
        self._has_shown_work = True
        self._wire.send(bands.working("memory", f"Memory: saving … {lesson}"))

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
        failures = [run for run in notable if run.status == "failed"]
        if notable:
            self._wire.send(self._band(notable))
        elif self._has_shown_work:
            self._wire.send(Band(slot="memory"))
        if failures and failures[-1] is not notable[-1]:  # A later save must not hide it.
            self._wire.send(bands.saying("notice", report.headline(failures[-1]), "error"))
        if any(each.run.held or each.has_offered_rule for each in self._outcomes):
            self._wire.send(*bands.standing(self._workspace.for_dreams()))
        return failures[-1].note if failures else None

    def _band(self, runs: list[Run]) -> Band:
        """The last run has the buttons."""
        *earlier, last = runs
        band = bands.outcome(self._workspace.folder, last)
        for run in self._unerased(last):
            band = bands.with_erasing(band, self._workspace.folder, run)
        more = [report.headline(run) for run in earlier[-_EARLIER_SHOWN:]]
        more += [f"Memory: {run.note}" for run in runs if run.note.rstrip(".") not in report.headline(run)]
        return band.but(rows=[*band.rows, *map(line, dict.fromkeys(more))])

    def _unerased(self, last: Run) -> list[Run]:
        """This conversation's other runs whose copies wait for a yes, such as Claude's own in this turn."""
        marks = Owed(self._workspace.folder, "spoken").marks() - {last.id}
        history = Store.of(self._workspace).history
        found = [past.run for run_id in sorted(marks) if (past := history.load(run_id))]
        return [run for run in found if run.session == self._workspace.session][-_EARLIER_SHOWN:]
