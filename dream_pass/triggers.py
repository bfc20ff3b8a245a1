"""Dreams that nobody typed: every so many turns, and at compaction."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from filelock import FileLock, Timeout

from dream_pass import dream, gate, watch
from dream_pass.dream import Outcome
from dream_pass.reading import Request
from memory_core import failures, spending, state
from memory_core.errors import ModelError
from memory_core.model import Model
from memory_core.names import INDEX
from memory_core.prompts import block
from memory_core.quotes import Said
from memory_core.relay.jobs import Message
from memory_core.runs import Run
from memory_core.secrets import mask
from memory_core.store.folder import Store
from memory_core.store.records import Record
from memory_core.text import clip, within
from memory_core.values import Stored, now
from memory_core.workspace import Workspace

_SAID_KEPT = 60
_CONTEXT_BYTES = 12_000
# Conversations that fall due together share one dream.
_SHARED_FOR = timedelta(minutes=1)


class Conversation(Stored):
    """Since the gate last looked, but for `is_dreamt`, which is since the last dream."""

    turns: int = 0
    said: tuple[Said, ...] = ()
    is_dreamt: bool = False


def conversation(session: str) -> Record[Conversation]:
    return Record(state.of_conversation(session, "turns.json"), Conversation)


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
    messages: Sequence[Message],
) -> Outcome | None:
    def run() -> Outcome | None:
        record = conversation(workspace.session)
        if record.load().is_dreamt and Store.of(workspace).read().digest == watch.of(workspace.folder).load().digest:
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
    seen = record.load()
    outcome = dream.dream(workspace, model, replace(request, said=seen.said))
    if outcome.run.status in {"applied", "unchanged"}:
        record.update(lambda new: _after(new, seen, is_dreamt=new.turns == seen.turns))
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
    seen = record.set(turns=0)
    snapshot = Store.of(workspace).read()
    dream.require_index(snapshot)
    earlier = watch.of(workspace.folder).load()
    is_just_dreamt = (
        earlier.dreamt_at and earlier.dreamer != workspace.session and now() - earlier.dreamt_at < _SHARED_FOR
    )
    if snapshot.digest == earlier.digest and (is_just_dreamt or not seen.said):
        return None
    try:
        if gate.wakes(model, workspace, snapshot, earlier, seen.said):
            return now_dream(workspace, model, request)
    except ModelError as error:
        failed = Run(
            kind="dream",
            status="failed",
            session=workspace.session,
            note=failures.explain(error),
            tokens=model.tokens,
        )
        return Outcome(state.note(workspace.folder, failed))
    record.update(lambda new: _after(new, seen, is_dreamt=False))
    watch.of(workspace.folder).set(digest=snapshot.digest)
    state.note(
        workspace.folder,
        Run(kind="dream", session=workspace.session, note="the gate saw no need", tokens=model.tokens),
    )
    return None


def _after(new: Conversation, seen: Conversation, *, is_dreamt: bool) -> Conversation:
    """Turns that ended while the model thought are still to be looked at."""
    unseen = tuple(said for said in new.said if said.at not in {each.at for each in seen.said})
    return Conversation(turns=max(0, new.turns - seen.turns), said=unseen, is_dreamt=is_dreamt)
