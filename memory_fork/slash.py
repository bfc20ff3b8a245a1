"""`/memory-fork`, in Claude Code."""

from memory_core.actions import saving, undo
from memory_core.claude.workspace import Workspace
from memory_core.relay.jobs import Facts
from memory_core.relay.messages import Result
from memory_core.relay.wire import Wire
from memory_core.screen import bands, panes, report
from memory_core.screen.view import Press
from memory_core.store.folder import Store
from memory_core.store.runs.timeline import saves_of

HELP = """\
/memory-fork        this conversation's saves
/memory-fork undo   take back the last save
/memory-fork off    stop saving in this project; Claude saves memory by itself
/memory-fork on     start again"""


def answer(workspace: Workspace, facts: Facts, wire: Wire, typed: str) -> Result:
    store = Store.of(workspace)
    match typed.strip().lower():
        case "" if facts.has_screen:
            at = Press(folder=str(store.folder), slot="memory")
            wire.send(panes.saves_page(store, at, workspace.session, facts.who_saves(workspace).sentence))
            return Result()
        case "":
            saves, skipped = saves_of(store, workspace.session)
            rows = [report.details(past.run) for past in saves[: panes.RUNS_LISTED]]
            status = facts.who_saves(workspace).sentence
            return Result(text="\n".join([status, *rows, *panes.after_saves(saves, skipped)]))
        case "undo":
            done = undo.undo_save(workspace)
            wire.send(bands.outcome(done.folder, done.run))
            return Result(text=report.details(done.run))
        case "on" | "off" as word:
            saving.switch_saving(workspace, is_on=word == "on")
            return Result(text=facts.who_saves(workspace).sentence)
        case "help":
            return Result(text=HELP)
        case _:
            return Result(text=HELP, exit_code=2)
