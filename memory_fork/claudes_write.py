"""Taking over Claude's own Write or Edit of a memory: it becomes a proposal, and takes the same road as any save."""

from memory_core.base import secrets
from memory_core.base.errors import BusyError, UsageError
from memory_core.base.text import one_line, plain
from memory_core.base.values import now
from memory_core.changes.change import Change, Proposal
from memory_core.changes.runs import ClaudesWrite, Run
from memory_core.claude import quotes
from memory_core.claude.quotes import Said
from memory_core.claude.who_saves import State
from memory_core.claude.workspace import Workspace
from memory_core.folder import names
from memory_core.folder.snapshot import Snapshot
from memory_core.relay import words
from memory_core.relay.jobs import Facts, FileWrite
from memory_core.relay.messages import Message, Signal, Written
from memory_core.screen import bands
from memory_core.store import folder_secrets
from memory_core.store.apply import apply_proposal
from memory_core.store.context import check_context
from memory_core.store.folder import Store
from memory_fork import exchange, telling
from memory_fork.written import name_in

_WAIT_SECONDS = 2

_DREAMING = "A dream is tidying the memory folder. Try again in a minute."
_BUSY = "The memory folder is busy, so nothing was written. Try again."
_IN_THE_STORE = "That folder holds the backups, and only the plugin writes there. The user can type `/dream undo`."
_HELD = (
    "Not yet saved: {why}. It waits for the user in `/dream review`. "
    "Tell them so. Do not write it another way, and do not list it in the index."
)
_REFUSED = "Not saved: {why}. Write it again without that fault if you can, and otherwise tell the user."
_SAVED = "[dream-pass] Saved and backed up. The user can take it back with `/memory-fork undo`."


def take_over(workspace: Workspace, facts: Facts, call: FileWrite) -> list[Message]:
    """What to tell the relay. With nothing, the call goes through untouched."""
    for each in workspace.for_dreams().both():
        name = name_in(call.path, each.folder, call.cwd)
        if name is not None:
            return _in_folder(each, name, facts, call, is_claudes_folder=each.folder == workspace.folder)
    return []


def _in_folder(
    workspace: Workspace, name: str, facts: Facts, call: FileWrite, is_claudes_folder: bool
) -> list[Message]:
    store = Store.of(workspace)
    state = facts.who_saves(workspace).state
    is_held_back = facts.is_told and state.holds_claude_back and is_claudes_folder and not call.is_subagent
    if is_held_back and workspace.options.claude_writes == "refuse":
        return [Signal(type="deny", text=telling.REFUSAL)]
    if names.fold(name).partition("/")[0] == names.BACKUP:
        return [_denial(_IN_THE_STORE)]
    if store.is_dreaming:
        return [_denial(_DREAMING)]
    if state is State.OFF or not _is_a_note(name):
        return []
    try:
        with store.locked(_WAIT_SECONDS):
            result, run = _propose(workspace, store, name, facts, call)
    except BusyError:
        return [_denial(_BUSY)]
    except UsageError as error:
        return [_denial(str(error))]
    if not (run.files or run.notices):
        return [result]
    # Outside the lock, since counting what waits reads the folder afresh.
    return [result, bands.outcome(store.folder, run), *([bands.inbox(workspace)] if run.held else [])]


def _is_a_note(name: str) -> bool:
    is_hidden = any(part.startswith(".") for part in name.split("/"))
    return name.lower().endswith(".md") and not is_hidden and not names.is_documentation(name)


def _propose(workspace: Workspace, store: Store, name: str, facts: Facts, call: FileWrite) -> tuple[Message, Run]:
    snapshot = store.read()
    name = _as_listed(name, snapshot, store)
    if name in snapshot.skipped:
        raise UsageError(f"Not saved: {name} is left alone because {snapshot.skipped[name]}. Tell the user.")
    before = snapshot.text(name)
    content = _content(call, before)
    change = Change.of_claudes_write(name, content, snapshot.notes)

    folder_secrets.know(store.folder)
    is_attended = facts.is_a_persons(workspace)
    secrets.learn(
        *call.typed, *(reply.error for reply in call.replies), *(earlier.command for earlier in call.calls), content
    )
    typed = [quotes.typed_part(text) for text in call.typed]
    said = [Said(text=text, at=now(), session=workspace.session) for text in typed if text]
    said += words.replied(call.replies, now(), workspace.session, workspace.transcript)
    has_read_outside = exchange.has_read_outside(workspace.session, call.calls)
    prompt = one_line(secrets.mask(" ".join(typed)), 300) if facts.is_kept else ""
    by_claude = ClaudesWrite(prompt=prompt, is_subagent=call.is_subagent, has_read_outside=has_read_outside)
    context = check_context(workspace, "claude", said, has_read_outside=has_read_outside, is_attended=is_attended)
    started = Run(kind="save", session=workspace.session, by_claude=by_claude)
    run = apply_proposal(store, Proposal(changes=(change,)), context, started, snapshot)

    return _result(run, name, snapshot.saved(name), store.read(snapshot).saved(name)), run


def _as_listed(name: str, snapshot: Snapshot, store: Store) -> str:
    """Where the file system ignores case, Claude may have spelt an existing file another way."""
    if (store.folder / name).exists() and name not in snapshot.notes:
        return snapshot.spellings.get(names.fold(name), name)
    return name


def _content(call: FileWrite, before: str | None) -> str:
    """All that the file is to hold. Claude sees every file with plain line ends, and writes them so."""
    if call.content is not None:
        return call.content
    text, old, new = before or "", plain(call.old), plain(call.new)
    if not old and not text.strip():
        return new
    if not old or old not in text:
        raise UsageError("Not saved: old_string is not in the file as it now stands. Read it and try again.")
    if text.count(old) > 1 and not call.replaces_all:
        raise UsageError("Not saved: old_string is in the file more than once. Give more of the text around it.")
    return text.replace(old, new)


def _result(run: Run, name: str, before: str | None, after: str | None) -> Message:
    if run.held:
        return _denial(_HELD.format(why=run.held[0].why))
    if after is None or run.refused or any(notice.what == name for notice in run.left):
        why = "; ".join(notice.why for _, notice in run.notices)
        return _denial(_REFUSED.format(why=why))
    note = _SAVED
    if others := [changed.file for changed in run.files if changed.file != name]:
        note += f" The plugin has updated {', '.join(others)} to match, so there is no need for you to."
    return Written(before=before, after=after, note=note)


def _denial(text: str) -> Signal:
    return Signal(type="deny", text=f"[dream-pass] {text}")
