"""Dreams that nobody typed: every so many turns in a folder, and at compaction."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta

from dream_pass import counting, dream, gate
from dream_pass.dream import Outcome
from dream_pass.planner import Request
from memory_core.base import failures, locks, state
from memory_core.base.errors import ModelError
from memory_core.base.secrets import learn, mask
from memory_core.base.text import clip, within
from memory_core.base.values import now
from memory_core.changes.forgotten import Forgotten
from memory_core.claude import noted
from memory_core.claude.noted import Noted
from memory_core.claude.quotes import Said
from memory_core.claude.workspace import Workspace
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import require_index
from memory_core.llm import spending
from memory_core.llm.model import Model
from memory_core.llm.prompts import block
from memory_core.relay.jobs import Utterance
from memory_core.store import folder_secrets
from memory_core.store.folder import Store
from memory_core.store.local import activity, seen
from memory_core.store.local.activity import Activity
from memory_core.store.runs import quiet

_CONTEXT_BYTES = 12_000
# Conversations that fall due together share one dream.
_SHARED_FOR = timedelta(minutes=1)


def after_turn(
    workspace: Workspace, model: Model, request: Request, plan_usage: Sequence[float], *, is_a_persons: bool = True
) -> Outcome | None:
    if counting.is_owed_a_dream(workspace, is_a_persons=is_a_persons) and not Store.of(workspace).is_dreaming:
        return _if_free(workspace, plan_usage, lambda: _second_try(workspace, model, request))
    if not counting.has_had_enough_turns(workspace, is_a_persons=is_a_persons):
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
        is_dreamt = noted.of(workspace.session).load().is_dreamt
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
    counted = activity.of(workspace.folder).load().turns
    heard = _conversations(workspace)
    outcome = dream.dream(workspace, model, replace(request, said=_said_in(heard)))
    if outcome.run.status in {"applied", "unchanged"} and not request.has_subject:
        activity.mark_dream(workspace.folder, is_owed=False)
        _mark_as_heard(workspace, heard, is_dreamt=True)
        activity.of(workspace.folder).update(lambda new: new.but(turns=max(0, new.turns - counted)))
    return outcome


def _if_free(workspace: Workspace, plan_usage: Sequence[float], work: Callable[[], Outcome | None]) -> Outcome | None:
    if workspace.location.off or not (workspace.folder / INDEX).exists():
        return None
    if spending.pause(workspace.options.daily_tokens, plan_usage):
        return None
    # Not the folder's lease: the gate must touch nothing there, and must not hold Claude's writes back.
    with locks.if_free(state.of_folder(workspace.folder, "gate.lock")) as is_free:
        if is_free and not Store.of(workspace).is_dreaming:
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
    activity.mark_dream(workspace.folder, is_owed=True)
    try:
        outcome = now_dream(workspace, model, request)
    except Exception:
        activity.mark_dream(workspace.folder, is_owed=False)
        raise
    activity.mark_dream(workspace.folder, is_owed=False)
    return outcome


def _second_try(workspace: Workspace, model: Model, request: Request) -> Outcome:
    activity.mark_dream(workspace.folder, is_owed=False)
    _count_afresh(workspace)
    return now_dream(workspace, model, request)


def _count_afresh(workspace: Workspace) -> None:
    """Before the model is asked, so that a failure is not tried again at every turn."""
    for session in {*activity.of(workspace.folder).set(turns=0).sessions, workspace.session}:
        noted.of(session).set(turns=0)


def _conversations(workspace: Workspace) -> dict[str, Noted]:
    sessions = [*activity.of(workspace.folder).load().sessions, workspace.session]
    return {session: noted.of(session).load() for session in sessions}


def _said_in(conversations: Mapping[str, Noted]) -> list[Said]:
    return sorted((said for each in conversations.values() for said in each.said), key=lambda said: said.at)


def _mark_as_heard(workspace: Workspace, heard: Mapping[str, Noted], *, is_dreamt: bool) -> None:
    """Turns that ended while the model thought are still to be looked at."""

    def without(old: Noted, has_been_read: bool) -> Callable[[Noted], Noted]:
        def change(new: Noted) -> Noted:
            times = {said.at for said in old.said}
            return new.but(
                turns=max(0, new.turns - old.turns),
                said=tuple(said for said in new.said if said.at not in times),
                is_dreamt=has_been_read and new.turns == old.turns,
            )

        return change

    for session, old in heard.items():
        noted.of(session).update(without(old, is_dreamt and session == workspace.session))

    def pending(new: Activity) -> Activity:
        sessions = [session for session in new.sessions if noted.of(session).load().said]
        return new.but(sessions=tuple(sessions))

    activity.of(workspace.folder).update(pending)
