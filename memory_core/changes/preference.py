"""A memory as a line or two that hold in any project, and what may never be in those."""

import re
from dataclasses import dataclass
from pathlib import Path

from memory_core.base import secrets
from memory_core.base.errors import UsageError
from memory_core.base.text import one_line, plain, printable
from memory_core.changes import permissions
from memory_core.folder import links
from memory_core.folder.snapshot import Note

MAX_CHARACTERS = 280

_ASIDES = re.compile(
    r"(?:^|(?<=[\s。]))[*_#\- ]*"
    r"(?:why|how to apply|reason|context|почему|как применять|原因|为什么|如何应用)[*_]*(?:[:：]|$)",
    re.IGNORECASE | re.MULTILINE,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+|(?<=[。！？])")
_BULLET = re.compile(r"^[ \t]*(?:[-*+>]|\d+[.)])[ \t]+", re.MULTILINE)
# In a file of instructions, Claude Code takes `@path` for a file to load.
_CODE_OR_IMPORT = re.compile(r"(`[^`]*`)|(?<!\w)(@[^\s`]*[^\s`.,;:!?)])")

_PROJECT_FACTS = {
    "speaks of one project": r"(?i:\b(?:this|our) (?:\w+ )?(?:repo|repository|project|codebase|monorepo|app|service)\b"
    r"|\bэто[мйт]\w* (?:проект|репозитори)\w*|(?:本|这个|该|此)(?:项目|仓库))",
    "names an address": r"\w+://[^\s`)]+|\b\d{1,3}(?:\.\d{1,3}){3}\b|[\w.+-]+@[\w-]+\.[a-z.]{2,}|\blocalhost:\d+"
    r"|\b(?:[a-z0-9-]+\.)+(?:com|org|net|io|dev|app|internal|local|lan|corp|cloud|ru|cn)\b(?![.(]\w|\()"
    r"|(?i:\bport \d{2,5}\b)",
    "names a path": r"(?<![\w/])(?:[\w.*-]+/)+[\w*-]*\.[A-Za-z]\w{0,5}\b|(?<![\w/])(?:[A-Za-z_.][\w.-]*/)+(?![\w*/.-])"
    r"|(?<![\w/])(?:\.\.?/[\w.-]+|~?/[\w.-]+/[\w./-]+)|\b[A-Z]:\\[^\s`]+|`[\w.-]+(?:/[\w.*-]+)+`"
    r"|\b(?:src|lib|apps?|packages|services|scripts|internal)/[\w./-]*\w",
    "names a ticket": r"\b(?!(?:UTF|ISO|SHA|RFC|PEP|AES|GPT|IEEE)-)[A-Z]{2,8}-\d{1,6}\b|(?<![\w&])#\d{2,6}\b",
    "points to another memory": r"\[\[[^\]]+\]\]|\]\([^)]+\)|\b(?:user|feedback|project|reference)[_-][\w-]+\.md\b",
}
# A project with such a name is not named by every sentence that has the word.
_PLAIN_NAME = re.compile(r".{0,2}|app|api|code|docs|home|main|project|repo|server|site|src|tests?|tmp|web|work")


@dataclass(frozen=True)
class Wording:
    """The words to promote, or else why there are none."""

    words: str = ""
    fault: str = ""


def of(note: Note, project: Path | None) -> Wording:
    """The memory's opening sentences, which is where Claude states a preference. Failing those, its description."""
    if fault := _fault_of_memory(note):
        return Wording(fault=fault)
    if kind := secrets.kind_in(note.text):
        return Wording(fault=f"it holds what looks like {kind}")
    opening = _opening(note.body)
    description = _tidied(note.header.get("description", ""))
    # The rest of a permission's memory is its limits. Promoting those alone would misstate it.
    if granted := permissions.granted_in(f"{opening}\n{description}"):
        return Wording(fault=_permission(granted))

    candidates = [_leading_sentences(opening)]
    if not opening or permissions.states_a_wish(description):
        candidates.append(description)
    faults = []
    for words in filter(None, candidates):
        fault = _fault_of_words(words, project)
        if not fault:
            return Wording(words)
        faults.append(fault)
    return Wording(fault=faults[0] if faults else "it has no sentence to promote")


def typed(note: Note, text: str, project: Path | None) -> Wording:
    """The user's own wording, which passes the same checks."""
    if len(text) > 10 * MAX_CHARACTERS:
        raise UsageError(f"A preference takes at most {MAX_CHARACTERS} characters.")
    words = _tidied(text)
    fault = _fault_of_memory(note) or _fault_of_words(words, project)
    return Wording(fault=fault) if fault else Wording(words)


def stated_in(note: Note) -> str:
    """Unchecked, so only for comparing."""
    return _leading_sentences(_opening(note.body)) or note.description


def _fault_of_memory(note: Note) -> str:
    if note.type in {"project", "reference"}:
        return f"it is a {note.type} memory, and a project's facts stay in their project"
    return ""


def _fault_of_words(words: str, project: Path | None) -> str:
    if not words:
        return "it has no sentence to promote"
    if len(words) > MAX_CHARACTERS:
        return f"its first sentence is over {MAX_CHARACTERS} characters"
    if kind := secrets.kind_in(words):
        return f"it holds what looks like {kind}"
    if granted := permissions.granted_in(words):
        return _permission(granted)
    for what, pattern in _PROJECT_FACTS.items():
        if found := re.search(pattern, words, re.ASCII if what.startswith("names") else 0):
            return f'it {what} ("{one_line(found[0], 60)}"), and a project\'s facts stay in their project'
    name = project.name.lower() if project and project != Path.home() else ""
    if not _PLAIN_NAME.fullmatch(name) and re.search(rf"\b{re.escape(name)}\b", words, re.IGNORECASE):
        return f'it names this project ("{name}"), and a project\'s facts stay in their project'
    return ""


def _permission(granted: str) -> str:
    return f'it gives a permission ("{one_line(granted, 80)}"), and one given in one project does not hold in all'


def _opening(body: str) -> str:
    """The first paragraph of prose, with the list that it leads into."""
    shown = links.visible(plain(body)[:20_000])
    prose = re.sub(r"(?m)^#{1,6}[ \t].*$", "", _ASIDES.split(shown)[0])
    first, *rest = re.split(r"\n\s*\n", prose.strip())
    if rest and first.rstrip("* ").endswith((":", "：")):
        first += f"\n{rest[0]}"
    items = [item.strip() for item in _BULLET.split(first) if item.strip()]
    ended = [item if item.endswith(tuple(".!?:;。：")) else f"{item};" for item in items[:-1]]
    return _tidied(" ".join([*ended, *items[-1:]]))


def _leading_sentences(text: str) -> str:
    ends = [found.start() for found in _SENTENCE_END.finditer(text)] + [len(text)]
    fitting = [end for end in ends if end <= MAX_CHARACTERS]
    return text[: max(fitting, default=ends[0])]


def _tidied(text: str) -> str:
    """One line that Claude Code reads as words and nothing else."""
    text = printable(one_line(text)).replace("<!--", "<!-").replace("-->", "->")
    text = re.sub(r"\*\*(?=\w)(.+?)\*\*", r"\1", text)
    if text.count("`") % 2:
        text = text.replace("`", "'")
    return _CODE_OR_IMPORT.sub(lambda found: found[1] or f"`{found[2]}`", text)
