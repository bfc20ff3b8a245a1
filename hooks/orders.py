"""What the relay needs to know between jobs: which calls and prompts to pass on, and what to tell Claude."""

from memory_core.claude import requests
from memory_core.claude.workspace import Workspace
from memory_core.relay.jobs import Facts
from memory_core.relay.messages import Orders
from memory_core.store.local import news
from memory_fork import telling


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
    )
