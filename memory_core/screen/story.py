"""Where a memory came from and what became of it, in words."""

from memory_core.actions.why import Story
from memory_core.base.text import one_line
from memory_core.screen import report


def origin(story: Story) -> list[str]:
    rows = []
    for quote in story.quotes:
        agreed = f", agreeing to: {quote.agreed}" if quote.agreed else ""
        rows.append(f'On {quote.said.day} you said "{quote.text}"{agreed}')
    rows += [f'Where it began, on {said.day}, you said "{one_line(said.text, 400)}"' for said in story.closest]
    return rows or ["No words of yours are on record for it."]


def changes(story: Story) -> list[str]:
    if not story.changes:
        return ["dream-pass has not changed it."]
    rows = ["Changes:"]
    for past, changed in story.changes:
        what = f"{past.run.kind}: {changed.action} {changed.file} {report.tally(changed)}"
        if changed.file in past.undone:
            what += " (undone)"
        rows.append(f"  {past.run.id}  {what}  {changed.why}".rstrip())
    return rows
