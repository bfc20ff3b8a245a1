"""Counting turns towards the next automatic dream. Every turn does this, so it imports nothing of a dream itself."""

from collections.abc import Sequence

from memory_core.base.text import clip
from memory_core.claude import noted
from memory_core.claude.quotes import Said
from memory_core.claude.workspace import Workspace
from memory_core.relay import words
from memory_core.relay.jobs import Facts, Turn
from memory_core.store import folder_secrets
from memory_core.store.local import activity
from memory_core.store.local.activity import Activity

_SAID_KEPT = 60
_SESSIONS_KEPT = 40


def note_turn(workspace: Workspace, facts: Facts, event: Turn) -> None:
    """What a program sent is nobody's words, and we keep none that Claude Code does not."""
    if facts.is_a_persons(workspace):
        folder_secrets.know(workspace.folder)
        said = words.said_in(event, workspace.session, workspace.transcript) if facts.is_kept else []
        count_turn(workspace, said)
    else:
        count_turn(workspace, [], is_a_persons=False)


def may_dream(workspace: Workspace, facts: Facts) -> bool:
    """Whether there is anything for `triggers.after_turn` to consider."""
    is_a_persons = facts.is_a_persons(workspace)
    is_owed = is_owed_a_dream(workspace, is_a_persons=is_a_persons)
    return is_owed or has_had_enough_turns(workspace, is_a_persons=is_a_persons)


def count_turn(workspace: Workspace, said: Sequence[Said], *, is_a_persons: bool = True) -> None:
    """A program's turns count only in its own conversation, since a short run would quit under the dream it woke."""
    short = [each.but(text=clip(each.text, 2_000)) for each in said]
    noted.of(workspace.session).update(
        lambda old: old.but(is_dreamt=False, turns=old.turns + 1, said=(*old.said, *short)[-_SAID_KEPT:])
    )

    def counted(old: Activity) -> Activity:
        others = [session for session in old.sessions if session != workspace.session]
        sessions = (*others, workspace.session)[-_SESSIONS_KEPT:]
        # With automatic dreams off, a turn must not bring one nearer in another conversation.
        if not workspace.options.every_turns:
            return old.but(sessions=sessions)
        return old.but(turns=old.turns + 1, sessions=sessions)

    if is_a_persons:
        activity.of(workspace.folder).update(counted)


def has_had_enough_turns(workspace: Workspace, *, is_a_persons: bool) -> bool:
    counted = activity.of(workspace.folder).load() if is_a_persons else noted.of(workspace.session).load()
    return 0 < workspace.options.every_turns <= counted.turns


def is_owed_a_dream(workspace: Workspace, *, is_a_persons: bool) -> bool:
    return is_a_persons and workspace.options.every_turns > 0 and activity.of(workspace.folder).load().is_owed
