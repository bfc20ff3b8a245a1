"""Runs in words. The shell, the band and the panes all say the same thing."""

import difflib
from collections import Counter
from collections.abc import Iterator, Mapping

from memory_core.base import secrets
from memory_core.base.text import count, lines, one_line, plain
from memory_core.changes.runs import ChangedFile, Run, Texts, Tokens
from memory_core.folder import names
from memory_core.screen import gist
from memory_core.store.runs.history import Past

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

_SAVED = {"added": "remembered", "removed": "forgot"}


def headline(run: Run, texts: Texts | None = None) -> str:
    """It counts nothing that waits, since review has the one count. With `texts`, a save is told in its own words."""
    if run.status == "failed":
        return f"{_title(run)}: {summary(run)}"
    own = [changed for changed in run.files if not changed.is_upkeep]
    rest = [f"{len(some)} {what}" for what, some in (("refused", run.refused), ("left alone", run.left)) if some]
    if run.kind == "save" and own:
        return " · ".join([_what_was_saved(run, own, texts or {}), *rest, *(["more waits in review"] * bool(run.held))])
    if run.kind == "save" and (run.note or run.files):
        return " · ".join([f"{_title(run)}: {run.note or 'the index is updated'}", *rest])
    documents = [changed for changed in own if names.is_documentation(changed.file)]
    parts = _what_changed(run.but(files=tuple(changed for changed in run.files if changed not in documents)))
    if documents:  # A README is no memory.
        parts.append(count(len(documents), "other file"))
    if run.held:
        parts.append("more waits in review" if parts else "what it proposed waits in review")
    return f"{_title(run)}: {' · '.join([*parts, *rest]) or summary(run)}"


def _what_was_saved(run: Run, own: list[ChangedFile], texts: Texts) -> str:
    first = min(own, key=lambda changed: changed.action == "removed")
    verb = _SAVED.get(first.action, "updated")
    before, after = texts.get(first.file, (None, None))
    if first.action == "removed":
        words = f" {first.file}"
    elif after is None:
        words = f": {one_line(first.why, 200) or first.file}"
    elif news := gist.of(first.file, before, after):
        words = f": {news}"
    else:
        words = f" {first.file}"
    more = f" (and {len(own) - 1} more)" if len(own) > 1 else ""
    return f"{f'Claude {verb}' if run.by_claude else verb.capitalize()}{words}{more}"


def _title(run: Run) -> str:
    if run.status == "preview":
        return "Preview"
    if run.kind == "outside":
        return "Changed by Claude's shell" if run.by_claude else "Changed outside dream-pass"
    if run.by_claude:
        return "Memory, by Claude"
    return _TITLES.get(run.kind, run.kind.capitalize())


def summary(run: Run) -> str:
    """As the JSON has it."""
    if run.status == "failed":
        return f"failed ({run.note.rstrip('.')})"
    parts = _what_changed(run)
    aside = {"held for review": run.held, "refused": run.refused, "left alone": run.left}
    parts += [f"{len(notices)} {what}" for what, notices in aside.items() if notices]
    return " · ".join(parts) or run.note or "nothing to change"


def _what_changed(run: Run) -> list[str]:
    own = [changed for changed in run.files if not changed.is_upkeep]
    if not run.files:
        return []
    if not own and run.undoes:
        return ["index put back"]
    if not own and run.kind == "save":
        return _saved(list(run.files))
    if not own and run.kind in {"edit", "outside"}:
        return [f"{tally(*run.files)} {run.files[0].file}"]
    if not own and run.kind == "restore":
        return ["index lines restored"]
    if not own:
        return ["index tidied"]
    if run.kind == "save":
        return _saved(own)
    return _counted(own)


def tally(*changed_files: ChangedFile) -> str:
    return f"+{sum(changed.added for changed in changed_files)} −{sum(changed.removed for changed in changed_files)}"


def cost(tokens: Tokens) -> str:
    words = count(tokens.counted, "token")
    if tokens.cache_read:
        words += f", and {tokens.cache_read:,} read from cache"
    return words


def cost_by_model(total: Tokens, models: Mapping[str, Tokens]) -> str:
    if not models:
        return cost(total)
    shares = ", ".join(f"{name} {number:,}" for name, number in by_model(models).items())
    return f"{cost(total)} ({shares})"


def by_model(models: Mapping[str, Tokens]) -> dict[str, int]:
    """Largest first. The records keep a model's forks apart, which means nothing to the user."""
    counted = Counter[str]()
    for name, tokens in models.items():
        model = "" if name == "fork" else name.removesuffix("(fork)").strip()
        counted[model or "the conversation's model"] += tokens.counted
    return dict(counted.most_common())


def byline(past: Past) -> str:
    run = past.run
    parts = [run.id or f"{run.at.astimezone():%Y-%m-%d %H:%M}"]
    if run.tokens != Tokens():
        parts.append(cost_by_model(run.tokens, run.models))
    if past.undone:
        parts.append("undone" if past.is_undone else "partly undone")
    if run.by_claude and run.by_claude.has_read_outside:
        parts.append("from a conversation that had read the web or an MCP tool")
    if run.note not in headline(run) and run.status != "failed":
        parts.append(run.note)
    return " · ".join(parts)


def notices(run: Run) -> Iterator[tuple[str, str]]:
    for outcome, notice in run.notices:
        yield "waits" if outcome == "held" else outcome, f"{notice.what}: {notice.why}"


def details(run: Run, texts: Texts | None = None) -> str:
    """The headline, each file and why, and with `texts` the diffs."""
    rows = [headline(run, texts)]
    for changed in run.files:
        rows.append(f"  {changed.action:<12} {changed.file}  {tally(changed)}  {changed.why}".rstrip())
        rows += [f"  {'':<12} proof: {proof}" for proof in changed.proof]
        rows += [f"  {'':<12} error: {error}" for error in changed.errors]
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
