"""Where a memory came from and what became of it, in words."""

from memory_core.actions.why import Story
from memory_core.base.secrets import mask
from memory_core.base.text import one_line
from memory_core.changes.runs import ClaudesWrite, Run
from memory_core.rules.book import Rule
from memory_core.screen import report, rules

_WRITINGS_SHOWN = 5


def origin(story: Story) -> list[str]:
    rows = []
    for quote in story.quotes:
        agreed = f", agreeing to: {quote.agreed}" if quote.agreed else ""
        rows.append(f'On {quote.said.day} you said "{quote.text}"{agreed}')
    rows += [f'Where it began, on {said.day}, you said "{one_line(said.text, 400)}"' for said in story.closest]
    if not rows:
        rows.append("No words of yours are on record for it.")
    return rows + [_claudes_writing(run, run.by_claude) for run in story.by_claude[-_WRITINGS_SHOWN:] if run.by_claude]


def reach(story: Story) -> list[str]:
    """Where it acts besides the folder: its rules, and the personal file."""
    rows = rules.story(story.rules)
    return rows + [f'It is promoted to every project as "{mask(item.words)}"' for item in story.promoted]


def rule_words(rule: Rule) -> str:
    if rule.is_on:
        return f"{rule.answer} on {rule.pattern.label}"
    return rule.pattern.label


def changes(story: Story, most: int | None = None) -> list[str]:
    if not story.changes:
        return ["dream-pass has not changed it."]
    rows = ["Changes:"]
    shown = story.changes[-most:] if most else story.changes
    if earlier := len(story.changes) - len(shown):
        rows.append(f"  {earlier:,} earlier, which `why` lists")
    for past, changed in shown:
        kind = "written by Claude" if past.run.by_claude else past.run.kind
        what = f"{kind}: {changed.action} {changed.file} {report.tally(changed)}"
        if changed.file in past.undone:
            what += " (undone)"
        rows.append(f"  {past.run.id}  {what}  {changed.why}".rstrip())
        rows += [f"    proof: {proof}" for proof in changed.proof]
        rows += [f"    error: {error}" for error in changed.errors]
    return rows


def _claudes_writing(run: Run, write: ClaudesWrite) -> str:
    writer = "a subagent of Claude's" if write.is_subagent else "Claude"
    text = f"On {run.at.astimezone():%Y-%m-%d} {writer} wrote in it, in its own words"
    if write.has_read_outside:
        text += ", in a conversation that had read the web or an MCP tool"
    if write.prompt:
        return f'{text}. The prompt before that was "{one_line(write.prompt, 300)}"'
    return f"{text}."
