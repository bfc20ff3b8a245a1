"""Dreams that nobody typed: every so many turns in a folder, and at compaction."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from filelock import FileLock, Timeout

from dream_pass import dream, gate, unfinished
from dream_pass.dream import Outcome
from dream_pass.planner import Request
from memory_core.base import failures, state
from memory_core.base.errors import ModelError
from memory_core.base.secrets import learn, mask
from memory_core.base.text import clip, within
from memory_core.base.values import now
from memory_core.changes.forgotten import Forgotten
from memory_core.claude.quotes import Said
from memory_core.claude.workspace import Workspace
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import require_index
from memory_core.llm import spending
from memory_core.llm.model import Model
from memory_core.llm.prompts import block
from memory_core.relay.jobs import Utterance
from memory_core.store import folder_secrets, quiet, seen, turns
from memory_core.store.folder import Store
from memory_core.store.turns import Conversation, Turns, conversation

_SAID_KEPT = 60
_SESSIONS_KEPT = 40
_CONTEXT_BYTES = 12_000
# Conversations that fall due together share one dream.
_SHARED_FOR = timedelta(minutes=1)


def count_turn(workspace: Workspace, said: Sequence[Said], *, is_a_persons: bool = True) -> None:
    """A program's turns count only in its own conversation, since a short run would quit under the dream it woke."""
    short = [each.model_copy(update={"text": clip(each.text, 2_000)}) for each in said]
    conversation(workspace.session).update(
        lambda old: Conversation(turns=old.turns + 1, said=(*old.said, *short)[-_SAID_KEPT:])
    )

    def counted(old: Turns) -> Turns:
        others = [session for session in old.sessions if session != workspace.session]
        sessions = (*others, workspace.session)[-_SESSIONS_KEPT:]
        # With automatic dreams off, a turn must not bring one nearer in another conversation.
        if not workspace.options.every_turns:
            return Turns(turns=old.turns, sessions=sessions)
        return Turns(turns=old.turns + 1, sessions=sessions)

    if is_a_persons:
        turns.of(workspace.folder).update(counted)


def after_turn(
    workspace: Workspace, model: Model, request: Request, plan_usage: Sequence[float], *, is_a_persons: bool = True
) -> Outcome | None:
    every = workspace.options.every_turns
    counted = turns.of(workspace.folder).load() if is_a_persons else conversation(workspace.session).load()
    if not every:
        return None
    if is_a_persons and unfinished.is_owed(workspace.folder) and not Store.of(workspace).is_dreaming:
        return _if_free(workspace, plan_usage, lambda: _second_try(workspace, model, request))
    if counted.turns < every:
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
        store = Store.of(workspace)
        is_dreamt = conversation(workspace.session).load().is_dreamt
        if is_dreamt and store.read().digest == seen.of(workspace.folder).load().digest:
            return None
        learn(*(each.text for each in messages))
        forgotten = Forgotten(store.vetoes.load().forgotten)
        newest_first = (
            f"{each.role}: {clip(mask(each.text), 1_500)}"
            for each in reversed(messages)
            if each.text.strip() and not forgotten.echoed_in(each.text)
        )
        context = block("the conversation being compacted", reversed(within(_CONTEXT_BYTES, newest_first)))
        return now_dream(workspace, model, replace(request, context=context))

    if not workspace.options.every_turns:
        return None
    return _if_free(workspace, plan_usage, run)


def now_dream(workspace: Workspace, model: Model, request: Request) -> Outcome:
    """Dream with what the folder's conversations have said, and start its count of turns afresh."""
    counted = turns.of(workspace.folder).load().turns
    heard = _conversations(workspace)
    outcome = dream.dream(workspace, model, replace(request, said=_said_in(heard)))
    if outcome.run.status in {"applied", "unchanged"}:
        unfinished.settle(workspace.folder)
        _mark_as_heard(workspace, heard, is_dreamt=True)
        turns.of(workspace.folder).update(lambda new: new.model_copy(update={"turns": max(0, new.turns - counted)}))
    return outcome


def _if_free(workspace: Workspace, plan_usage: Sequence[float], work: Callable[[], Outcome | None]) -> Outcome | None:
    if workspace.location.off or not (workspace.folder / INDEX).exists():
        return None
    if spending.pause(workspace.options.daily_tokens, plan_usage):
        return None
    # Not the folder's lease: the gate must touch nothing there, and must not hold Claude's writes back.
    with suppress(Timeout), FileLock(state.of_folder(workspace.folder, "gate.lock"), timeout=0):
        if not Store.of(workspace).is_dreaming:
            folder_secrets.know(workspace.folder)
            return work()
    _count_afresh(workspace)
    return None


def _behind_the_gate(workspace: Workspace, model: Model, request: Request) -> Outcome | None:
    _count_afresh(workspace)
    heard = _conversations(workspace)
    store = Store.of(workspace)
    snapshot = store.read()
    require_index(snapshot)
    vetoes = store.vetoes.load()
    said = [each for each in _said_in(heard) if not vetoes.hides(each)]
    earlier = seen.of(workspace.folder).load()
    if snapshot.digest == earlier.digest:
        if earlier.dreamt_at and earlier.dreamer != workspace.session and now() - earlier.dreamt_at < _SHARED_FOR:
            return None
        if not said and not gate.has_backlog(snapshot, earlier):
            return None
    try:
        if gate.wakes(model, workspace, snapshot, earlier, said):
            return _first_try(workspace, model, request)
    except ModelError as error:
        failed = dream.metered(workspace, model).but(status="failed", note=failures.explain(error))
        return Outcome(quiet.note(workspace.folder, failed))
    _mark_as_heard(workspace, heard, is_dreamt=False)
    seen.of(workspace.folder).set(digest=snapshot.digest)
    quiet.note(workspace.folder, dream.metered(workspace, model).but(note="the gate saw no need"))
    return None


def _first_try(workspace: Workspace, model: Model, request: Request) -> Outcome:
    """A quit or a kill leaves the dream owed. A failure does not, or it would be met again on the next turn."""
    unfinished.owe(workspace.folder)
    try:
        outcome = now_dream(workspace, model, request)
    except Exception:
        unfinished.settle(workspace.folder)
        raise
    unfinished.settle(workspace.folder)
    return outcome


def _second_try(workspace: Workspace, model: Model, request: Request) -> Outcome:
    unfinished.settle(workspace.folder)
    _count_afresh(workspace)
    return now_dream(workspace, model, request)


def _count_afresh(workspace: Workspace) -> None:
    """Before the model is asked, so that a failure is not tried again at every turn."""
    for session in {*turns.of(workspace.folder).set(turns=0).sessions, workspace.session}:
        conversation(session).set(turns=0)


def _conversations(workspace: Workspace) -> dict[str, Conversation]:
    sessions = [*turns.of(workspace.folder).load().sessions, workspace.session]
    return {session: conversation(session).load() for session in sessions}


def _said_in(conversations: Mapping[str, Conversation]) -> list[Said]:
    return sorted((said for each in conversations.values() for said in each.said), key=lambda said: said.at)


def _mark_as_heard(workspace: Workspace, heard: Mapping[str, Conversation], *, is_dreamt: bool) -> None:
    """Turns that ended while the model thought are still to be looked at."""

    def without(old: Conversation, has_been_read: bool) -> Callable[[Conversation], Conversation]:
        def change(new: Conversation) -> Conversation:
            times = {said.at for said in old.said}
            return Conversation(
                turns=max(0, new.turns - old.turns),
                said=tuple(said for said in new.said if said.at not in times),
                is_dreamt=has_been_read and new.turns == old.turns,
            )

        return change

    for session, old in heard.items():
        conversation(session).update(without(old, is_dreamt and session == workspace.session))

    def pending(new: Turns) -> Turns:
        sessions = [session for session in new.sessions if conversation(session).load().said]
        return Turns(turns=new.turns, sessions=tuple(sessions))

    turns.of(workspace.folder).update(pending)
