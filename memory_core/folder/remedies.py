"""For each kind of finding: what to call several of them, and what would fix it."""

from typing import NamedTuple

from memory_core.folder.findings import Finding, Kind


class Remedy(NamedTuple):
    one: str
    several: str
    fix: str
    # Where `fix` advises a dream: what to do once a dream has left it.
    by_hand: str = ""


_REPAIR = "`/dream` or `dream-pass run`"

# Those that most harm what Claude recalls come first.
REMEDIES: dict[Kind, Remedy] = {
    "index-overflow": Remedy(
        "index too long to load",
        "indexes too long to load",
        f"{_REPAIR} moves the overflow to a second index.",
        "Shorten the index by hand.",
    ),
    "conflict-markers": Remedy(
        "file with git conflict markers",
        "files with git conflict markers",
        "Resolve the conflict, or ask Claude to. Until then, dreams and saves change none of its lines.",
    ),
    "secret": Remedy(
        "file with a secret", "files with secrets", "Take the secret out of the file, and replace it where it is used."
    ),
    "archived-secret": Remedy(
        "secret in the archive",
        "secrets in the archive",
        "`forget FILE` removes a memory with all its copies; or delete that zip. Replace the secret where it is used.",
    ),
    "conflicted-copy": Remedy(
        "conflicted copy", "conflicted copies", "Move what you want to keep into the original, then delete the copy."
    ),
    "no-description": Remedy(
        "memory without a description",
        "memories without a description",
        "Add a `description:` line to the header that says when the memory matters.",
    ),
    "weak-description": Remedy(
        "weak description", "weak descriptions", "Reword the description to name the subject and when it matters."
    ),
    "past-4kb": Remedy("memory over 4 KB", "memories over 4 KB", "Move the point to the top, or split the memory."),
    "unlisted": Remedy(
        "memory that the index does not reach",
        "memories that the index does not reach",
        "Add an entry to MEMORY.md if Claude should know of it, or let `/dream` decide.",
        "Add an entry to MEMORY.md if Claude should know of it.",
    ),
    "dead-pointer": Remedy(
        "link to a missing file",
        "links to missing files",
        f"Put the file back, or {_REPAIR} drops the link.",
        "Put the file back, or take the link out.",
    ),
    "missing-path": Remedy(
        "path that the repository lacks",
        "paths that the repository lacks",
        "Correct the path, or let `/dream` do it.",
        "Correct the path if it is wrong.",
    ),
    "gone": Remedy(
        "name that the code no longer has",
        "names that the code no longer has",
        "Correct it, or let `/dream` do it.",
        "Correct it if it is wrong.",
    ),
    "git-failed": Remedy(
        "check that git could not make", "checks that git could not make", "Get `git status` to work in the project."
    ),
    "past-date": Remedy(
        "date that has passed", "dates that have passed", "Write down what happened, or archive the memory."
    ),
    "skipped": Remedy(
        "file left alone", "files left alone", "Save it as a plain UTF-8 file under 1 MB to have it looked after."
    ),
    "repeated-entry": Remedy(
        "repeated entry", "repeated entries", f"{_REPAIR} drops the repeat.", "Take the repeat out."
    ),
    "long-line": Remedy(
        "long line in the index", "long lines in the index", "Move the detail into a memory if the index runs short."
    ),
}


def fix_for(finding: Finding) -> str:
    remedy = REMEDIES[finding.kind]
    if finding.is_left and remedy.by_hand:
        return f"A dream saw this and left it. {remedy.by_hand}"
    return remedy.fix
