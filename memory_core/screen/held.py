"""What waits for review, in words. The shell and the panes say the same."""

from memory_core.actions.review import Held
from memory_core.base import secrets
from memory_core.base.text import one_line
from memory_core.changes.change import Change, Conflict, Unsaved
from memory_core.folder.snapshot import Note


def why_it_waits(held: Held) -> str:
    if isinstance(held.item.subject, Conflict):
        return held.reason
    if isinstance(held.item.subject, Unsaved):
        return f"It could not be saved: {held.reason}"
    return f"It waits because {held.reason}"


def background(held: Held) -> list[str]:
    item = held.item
    if held.is_clean_up:
        return ["All that it takes out goes to the archive."] if item.author == "dream" else []
    if isinstance(item.subject, Unsaved):
        said = f"You said: {item.subject.words}"
        if item.subject.is_to_forget:
            return [said, "Use `forget` on the memory that you meant, then dismiss this."]
        return [said, "If you accept, your words are saved as they are."]
    if item.by_claude:
        prompt = one_line(item.by_claude.prompt, 200)
        return [f"Claude wrote this, after the prompt: {prompt}" if prompt else "Claude wrote this."]
    if isinstance(item.subject, Change) and item.subject.why:
        return [f"The model's reason: {item.subject.why}"]
    return []


def about_part(part: Held) -> str:
    return " · ".join(filter(None, [models_reason(part), further_reason(part)]))


def models_reason(part: Held) -> str:
    return one_line(part.item.subject.why, 200) if isinstance(part.item.subject, Change) else ""


def further_reason(part: Held) -> str:
    """Why a part of a clean-up would be held even alone."""
    return f"It also waits because {part.reason}" if part.reason != part.item.clean_up_reason else ""


def gist(held: Held) -> str:
    """How the text that it would write begins."""
    change = held.item.subject
    if held.is_clean_up or not isinstance(change, Change):
        return ""
    text = Note(change.file, change.new_text.strip()).body.strip() or change.hook
    return one_line(secrets.mask(text), 150)
