"""Working back from a folder's name under `projects/` to its project. A slug has lost its punctuation."""

import os
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

from memory_core.base.patterns import regex
from memory_core.claude import locate, transcripts

_ROOTED = regex(r"(?:(?P<drive>[A-Za-z])-)?-(?P<rest>.*)")
_TRANSCRIPTS_TRIED = 3


def is_of_a_path(slug: str) -> bool:
    """A folder can also be named by CLAUDE_CODE_PROJECT_DIR_NAME."""
    return _ROOTED.fullmatch(slug) is not None


class Slugs:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self._listings: dict[Path, list[tuple[str, str]]] = {}

    def project_of(self, directory: Path) -> Path | None:
        """The path that the directory was named for, which may be gone. None if nothing tells."""
        slug = directory.name
        return self.opened.get(slug) or self._from_transcripts(directory) or next(self._on_disk(slug), None)

    @cached_property
    def opened(self) -> dict[str, Path]:
        """The projects that Claude Code lists in its own file, by slug."""
        projects = locate.opened_projects(self._environment)
        # `my_app` renamed to `my-app` keeps its slug. The one that exists comes last, and wins.
        return {locate.slug(each): each for each in sorted(projects, key=os.path.isdir) if each.is_absolute()}

    def _from_transcripts(self, directory: Path) -> Path | None:
        for transcript in sorted(directory.glob("*.jsonl"))[:_TRANSCRIPTS_TRIED]:
            began = transcripts.working_directory(transcript)
            for path in [began, *began.parents] if began else ():
                if locate.slug(path) != directory.name:
                    continue
                if os.path.isdir(path):
                    return path
                return next(self._on_disk(directory.name), path)
        return None

    def _on_disk(self, slug: str) -> Iterator[Path]:
        found = _ROOTED.fullmatch(slug)
        if found is None:
            return
        root = Path(f"{found['drive']}:/" if found["drive"] else "/")
        if root.is_absolute():
            yield from self._below(root, slug)

    def _below(self, directory: Path, slug: str) -> Iterator[Path]:
        """Only directories whose own slug begins this one are entered."""
        for name, own in self._listing(directory):
            if own == slug and os.path.isdir(directory / name):
                yield directory / name
            elif slug.startswith(f"{own}-") or (len(own) > locate.SLUG_UNITS and _share_their_start(own, slug)):
                yield from self._below(directory / name, slug)

    def _listing(self, directory: Path) -> list[tuple[str, str]]:
        """Each subdirectory's name and slug. Slugs are made from real paths, so no link is followed."""
        if directory not in self._listings:
            try:
                with os.scandir(directory) as entries:
                    found = sorted(entry.name for entry in entries if entry.is_dir(follow_symlinks=False))
            except OSError:
                found = []
            self._listings[directory] = [(name, locate.slug(directory / name)) for name in found]
        return self._listings[directory]


def _share_their_start(one: str, other: str) -> bool:
    """A long slug is cut short, and ends in a hash."""
    return one[: locate.SLUG_UNITS] == other[: locate.SLUG_UNITS]
