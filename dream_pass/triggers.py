"""Dreams that nobody typed: every so many turns, and at compaction."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from filelock import FileLock, Timeout

from dream_pass import dream, gate
from dream_pass.dream import Outcome
from dream_pass.planner import Request
from memory_core.base import failures, state
from memory_core.base.errors import ModelError
from memory_core.base.secrets import mask
from memory_core.base.text import clip, within
from memory_core.base.values import now
from memory_core.changes.runs import Run
from memory_core.claude.quotes import Said
from memory_core.claude.workspace import Workspace
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import require_index
from memory_core.llm import spending
from memory_core.llm.model import Model
from memory_core.llm.prompts import block
from memory_core.relay.jobs import Utterance
from memory_core.store import quiet, seen
from memory_core.store.folder import Store
from memory_core.store.turns import Conversation, conversation

_SAID_KEPT = 60
_CONTEXT_BYTES = 12_000
# Conversations that fall due together share one dream.
_SHARED_FOR = timedelta(minutes=1)


def count_turn(workspace: Workspace, said: Sequence[Said]) -> None:
    short = [each.model_copy(update={"text": clip(each.text, 2_000)}) for each in said]
    conversation(workspace.session).update(
        lambda old: Conversation(turns=old.turns + 1, said=(*old.said, *short)[-_SAID_KEPT:])
    )


def after_turn(workspace: Workspace, model: Model, request: Request, plan_usage: Sequence[float]) -> Outcome | None:
    every = workspace.options.every_turns
    if not every or conversation(workspace.session).load().turns < every:
        return None
    return _if_free(workspace, plan_usage, lambda: _behind_the_gate(workspace, model, request))


def at_compaction(
    workspace: Workspace,
    model: Model,
    request: Request,
    plan_usage: Sequence[float],
    messages: Sequence[Utterance],
) -> Outcome | None:
    def run() -> Outcome | None:
        record = conversation(workspace.session)
        if record.load().is_dreamt and Store.of(workspace).read().digest == seen.of(workspace.folder).load().digest:
            return None
        newest_first = (
            f"{each.role}: {clip(mask(each.text), 1_500)}" for each in reversed(messages) if each.text.strip()
        )
        context = block("the conversation being compacted", reversed(within(_CONTEXT_BYTES, newest_first)))
        return now_dream(workspace, model, replace(request, context=context))

    return _if_free(workspace, plan_usage, run) if workspace.options.every_turns else None


def now_dream(workspace: Workspace, model: Model, request: Request) -> Outcome:
    """Dream with what this conversation said, and start its count of turns afresh."""
    record = conversation(workspace.session)
    counted = record.load()
    outcome = dream.dream(workspace, model, replace(request, said=counted.said))
    if outcome.run.status in {"applied", "unchanged"}:
        record.update(lambda new: _after(new, counted, is_dreamt=new.turns == counted.turns))
    return outcome


def _if_free(workspace: Workspace, plan_usage: Sequence[float], work: Callable[[], Outcome | None]) -> Outcome | None:
    if workspace.location.off or not (workspace.folder / INDEX).exists():
        return None
    if spending.pause(workspace.options.daily_tokens, plan_usage):
        return None
    # Not the folder's lease: the gate must touch nothing there, and must not hold Claude's writes back.
    with suppress(Timeout), FileLock(state.of_folder(workspace.folder, "gate.lock"), timeout=0):
        if not Store.of(workspace).is_dreaming:
            return work()
    conversation(workspace.session).set(turns=0)
    return None


def _behind_the_gate(workspace: Workspace, model: Model, request: Request) -> Outcome | None:
    record = conversation(workspace.session)
    counted = record.set(turns=0)
    snapshot = Store.of(workspace).read()
    require_index(snapshot)
    earlier = seen.of(workspace.folder).load()
    is_just_dreamt = (
        earlier.dreamt_at and earlier.dreamer != workspace.session and now() - earlier.dreamt_at < _SHARED_FOR
    )
    if snapshot.digest == earlier.digest and (is_just_dreamt or not counted.said):
        return None
    try:
        if gate.wakes(model, workspace, snapshot, earlier, counted.said):
            return now_dream(workspace, model, request)
    except ModelError as error:
        failed = Run(
            kind="dream",
            status="failed",
            session=workspace.session,
            note=failures.explain(error),
            tokens=model.tokens,
        )
        return Outcome(quiet.note(workspace.folder, failed))
    record.update(lambda new: _after(new, counted, is_dreamt=False))
    seen.of(workspace.folder).set(digest=snapshot.digest)
    quiet.note(
        workspace.folder,
        Run(kind="dream", session=workspace.session, note="the gate saw no need", tokens=model.tokens),
    )
    return None


def _after(new: Conversation, counted: Conversation, *, is_dreamt: bool) -> Conversation:
    """Turns that ended while the model thought are still to be looked at."""
    unseen = tuple(said for said in new.said if said.at not in {each.at for each in counted.said})
    return Conversation(turns=max(0, new.turns - counted.turns), said=unseen, is_dreamt=is_dreamt)
