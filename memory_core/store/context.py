"""The one place that gathers what the checks need to know besides the folder."""

from collections.abc import Sequence

from memory_core.changes.change import Author
from memory_core.changes.checks import CheckContext
from memory_core.claude.quotes import Said
from memory_core.claude.workspace import Workspace
from memory_core.folder.snapshot import Snapshot
from memory_core.store import folder_secrets
from memory_core.store.folder import Store


def check_context(
    workspace: Workspace,
    author: Author,
    said: Sequence[Said] = (),
    *,
    is_accepted: bool = False,
    is_asked_for: bool = False,
    has_read_outside: bool = False,
    is_asked_to_forget: bool = False,
    is_attended: bool = True,
    tried_on: Snapshot | None = None,
) -> CheckContext:
    """Call it just before a commit, since the user can reject or forget something while a model thinks.

    A change that `is_accepted` has been reviewed, so nothing holds it again. One that `is_asked_for`
    goes through although the user rejected or undid it before. Neither brings back what was forgotten.
    Unless the run `is_attended`, a program wrote its prompts, and they back nothing.
    Changes that are only `tried_on` a snapshot, with no commit to follow, need no fresh look at the folder.
    """
    folder_secrets.know(workspace.folder, tried_on)
    vetoes = Store.of(workspace).vetoes.load()
    if is_asked_for:
        vetoes = vetoes.allowing(vetoes.declined)
    return CheckContext(
        author,
        said,
        workspace.instructions,
        vetoes,
        review="none" if is_accepted else workspace.options.review,
        has_read_outside=has_read_outside,
        is_asked_to_forget=is_asked_to_forget,
        is_attended=is_attended,
    )
