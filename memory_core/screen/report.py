"""Runs in words. The shell, the band and the panes all say the same thing."""

import difflib
from collections import Counter
from collections.abc import Iterator

from memory_core.actions.forget import Forgotten
from memory_core.base import secrets
from memory_core.base.text import count, lines, plain
from memory_core.changes.runs import ChangedFile, Run, Texts, Tokens
from memory_core.store.history import Past

_COUNTED = (
    "merged",
    "removed",
    "rewritten",
    "added",
    "renamed",
    "split",
    "archived",
    "promoted",
    "demoted",
    "restored",
    "reverted",
    "locked",
    "unlocked",
)
_TITLES = {"dream": "Dream", "repair": "Repair", "save": "Memory", "legacy": "Old backup"}


def headline(run: Run) -> str:
    title = "Preview" if run.status == "preview" else _TITLES.get(run.kind, run.kind.capitalize())
    return f"{title}: {summary(run)}"


def summary(run: Run) -> str:
    if run.status == "failed":
        return run.note if run.note.endswith("did not answer with JSON") else f"failed ({run.note.rstrip('.')})"
    own = [changed for changed in run.files if not changed.is_upkeep]
    parts = _saved(own) if run.kind == "save" else _counted(own)
    if run.files and not own:
        parts = ["index put back" if run.undoes else "index tidied"]
    aside = {"held for review": run.held, "refused": run.refused, "left alone": run.left}
    parts += [f"{len(notices)} {what}" for what, notices in aside.items() if notices]
    return " · ".join(parts) or run.note or "nothing to change"


def tally(*changed_files: ChangedFile) -> str:
    return f"+{sum(changed.added for changed in changed_files)} −{sum(changed.removed for changed in changed_files)}"


def cost(tokens: Tokens) -> str:
    cached = f", and {tokens.cache_read:,} read from cache" if tokens.cache_read else ""
    return count(tokens.counted, "token") + cached


def byline(past: Past) -> str:
    run = past.run
    parts = [
        run.id or f"{run.at.astimezone():%Y-%m-%d %H:%M}",
        cost(run.tokens) if run.tokens != Tokens() else "",
        "" if not past.undone else "undone" if past.is_undone else "partly undone",
        run.note if run.note not in summary(run) and run.status != "failed" else "",
    ]
    return " · ".join(filter(None, parts))


def notices(run: Run) -> Iterator[tuple[str, str]]:
    return ((outcome, f"{notice.what}: {notice.why}") for outcome, notice in run.notices)


def details(run: Run, texts: Texts | None = None) -> str:
    """The headline, each file and why, and with `texts` the diffs."""
    rows = [headline(run)]
    for changed in run.files:
        why = f"  {changed.why}" if changed.why else ""
        rows.append(f"  {changed.action:<12} {changed.file}  {tally(changed)}{why}")
    rows += [f"  {outcome:<12} {notice}" for outcome, notice in notices(run)]
    return "\n".join([*rows, *diffs(texts or {})])


def diffs(texts: Texts) -> Iterator[str]:
    for name, (before, after) in texts.items():
        old, new = ("/dev/null" if text is None else name for text in (before, after))
        yield f"\n--- {old}\n+++ {new}\n" + "\n".join(hunks(before, after))


def hunks(before: str | None, after: str | None) -> list[str]:
    old, new = ([line.rstrip("\n") for line in lines(secrets.mask(plain(text or "")))] for text in (before, after))
    return list(difflib.unified_diff(old, new, lineterm="", n=2))[2:]


def _counted(changed_files: list[ChangedFile]) -> list[str]:
    counts = Counter[str](changed.action for changed in changed_files)
    return [f"{counts[action]} {action}" for action in _COUNTED if counts[action]]


def _saved(changed_files: list[ChangedFile]) -> list[str]:
    files = ", ".join(
        f"deleted {changed.file}" if changed.action == "removed" else changed.file for changed in changed_files
    )
    return [f"{tally(*changed_files)} {files}"] if changed_files else []


def leftovers(forgotten: Forgotten) -> list[str]:
    return [f"The JavaScript mod's copy is still at {path}" for path in forgotten.leftovers]
