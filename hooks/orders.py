"""What the relay needs to know between jobs: which calls and prompts to pass on, and what to tell Claude."""

from memory_core.base import failures
from memory_core.changes.change import Conflict
from memory_core.claude import requests
from memory_core.claude.workspace import Workspace
from memory_core.relay.jobs import Facts
from memory_core.relay.messages import Orders
from memory_core.store.folder import Store
from memory_core.store.local import news
from memory_fork import telling

_QUESTIONS_TOOL = (
    "The open questions about this project's memory, where its notes disagree. Use it only when the user asks about "
    "them. With no arguments it lists them. With `id` and `words` it saves the user's answer, in their exact words."
)


def orders(workspace: Workspace, facts: Facts) -> Orders:
    if workspace.location.off:
        return Orders()
    folders = [each.folder for each in workspace.for_dreams().both()]
    spellings = {str(spelling) for folder in folders for spelling in (folder, folder.resolve())}
    now_saving = facts.who_saves(workspace).state
    return Orders(
        folders=tuple(sorted(spellings)),
        section=telling.section(workspace.options) if now_saving.holds_claude_back else None,
        reminder=telling.REMINDER,
        release=telling.RELEASE,
        waits=workspace.options.waits and not facts.is_interactive,
        request_words=requests.WORDS,
        # Python from the Microsoft Store has a private copy of AppData. Only the real path leads the relay there.
        news_file=str(news.of(workspace.folder).path.resolve()),
        news_heading=telling.NEWS,
        questions_tool=_QUESTIONS_TOOL if _has_questions(workspace) else None,
    )


def _has_questions(workspace: Workspace) -> bool:
    with failures.going_on("Claude is not given the open questions"):
        items = [item for each in workspace.for_dreams().both() for item in Store.of(each).inbox.load().items]
        return any(isinstance(item.subject, Conflict) for item in items)
    return False
