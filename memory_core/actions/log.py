"""Reading the history: each run with its texts, and the tokens by day."""

from dataclasses import dataclass
from datetime import date
from itertools import islice

from memory_core.changes.runs import Texts, Tokens
from memory_core.claude.workspace import Workspace
from memory_core.llm import spending
from memory_core.store import personal
from memory_core.store.commit import door
from memory_core.store.folder import Store
from memory_core.store.runs.history import Past
from memory_core.store.runs.timeline import notable


@dataclass(frozen=True)
class Log:
    runs: list[tuple[Past, Texts]]
    days: dict[date, Tokens]


def log(workspace: Workspace, run_id: str, limit: int, *, with_texts: bool) -> Log:
    """One run, or the last `limit`, newest first. A limit of 0 is none."""
    store = Store.of(workspace)
    door.look(store)
    runs = [store.history.find(run_id)] if run_id else list(islice(notable(store), limit or None))
    return Log([(past, _texts(store, past) if with_texts else {}) for past in runs], spending.ledger().load().days)


def _texts(store: Store, past: Past) -> Texts:
    if personal.is_about_it(past.run):
        return personal.texts(past.run)
    if past.run.id and past.run.files and past.run.kind != "forget":
        return store.history.texts_if_kept(past.run)
    return {}
