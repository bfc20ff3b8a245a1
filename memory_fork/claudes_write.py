"""Taking over Claude's own Write or Edit of a memory: it becomes a proposal, and takes the same road as any save."""

from memory_core.claude.workspace import Workspace
from memory_core.relay.jobs import Facts, FileWrite
from memory_core.relay.messages import Message, Signal
from memory_core.store.folder import Store
from memory_fork import telling
from memory_fork.guard import is_inside

_DREAMING = "[dream-pass] A dream is tidying the memory folder. Try again in a minute."


def take_over(workspace: Workspace, facts: Facts, call: FileWrite) -> list[Message]:
    """What to tell the relay. With nothing, the call goes through untouched."""
    inside = [each for each in workspace.for_dreams().both() if is_inside(call.path, each.folder, call.cwd)]
    if not inside:
        return []
    is_held_back = facts.is_told and facts.who_saves(workspace).state.holds_claude_back
    if is_held_back and not call.is_subagent and inside[-1].folder == workspace.folder:
        return [Signal(type="deny", text=telling.REFUSAL)]
    if Store.of(inside[-1]).is_dreaming:
        return [Signal(type="deny", text=_DREAMING)]
    return []
