"""What only we decide. `tests/host/test_instructions.py` compares the rest with Claude Code."""

import json
import os
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest

from memory_core.base.values import now
from memory_core.claude import reported
from memory_core.claude.reported import Loaded, LoadedFile, Policy
from tests.support.folders import fill, write


def deny(*paths, **more):
    return json.dumps({"permissions": {"deny": [f"Read({path})" for path in paths]}, **more})


def test_rules_and_imports_are_instructions_nearest_first(workspace, home):
    write(
        workspace.project,
        {
            "CLAUDE.md": "\ufeff@docs/style.md\r\n\r\n<!-- Hidden. -->\r\nNot `@a.md`.\r\n```\r\n@a.md\r\n```\r\n",
            "a.md": "Not imported.",
            "docs/style.md": "Also @../CLAUDE.md and @more\\ style.md. Ask sam@a.md or @nobody.",
            "docs/more style.md": "Tabs.",
            ".claude/rules/api/errors.md": "---\npaths: api/**\n---\nWrap errors.",
        },
    )
    texts = replace(workspace, config=write(home / ".claude", {"rules/tone.md": "Be brief."})).instructions
    assert list(texts) == [
        "CLAUDE.md",
        ".claude/rules/api/errors.md",
        "~/.claude/rules/tone.md",
        "docs/style.md",
        "docs/more style.md",
    ]
    assert "Hidden" not in texts["CLAUDE.md"]


def test_only_the_users_own_files_import_from_elsewhere(workspace, home):
    write(home, {"diary.md": "Private.", "shared.md": "Shared.", ".claude/CLAUDE.md": "@~/shared.md"})
    write(workspace.project, {"CLAUDE.md": "@~/diary.md @../home/diary.md @.env", ".env": "Private."})
    texts = replace(workspace, config=home / ".claude").instructions.values()
    assert "Shared." in texts
    assert "Private." not in texts


@pytest.mark.parametrize("place", ["AGENTS.md", "../CLAUDE.md"])
def test_a_memory_that_they_name_is_not_removed(workspace, folder, apply, place):
    fill(folder, a="Alpha.", b="Beta.")
    write(workspace.project, {place: "Read a.md before a release."})
    [held] = apply(removed=[{"file": "a.md"}]).held
    assert f"{Path(place).name} names a.md" in held.why and (folder / "a.md").exists()


def test_a_conversations_list_decides_but_for_what_it_could_not_have_loaded(workspace, folder, home):
    project = write(workspace.project, {"CLAUDE.md": "Left out.", ".claude/rules/api.md": "---\npaths: a\n---\nLater."})
    write(home, {"policy.md": "The organisation's."})
    fill(folder, a="Alpha.")
    listed = [
        LoadedFile(path=home / "policy.md", kind="managed"),
        LoadedFile(path=folder / "MEMORY.md", kind="memory"),
        LoadedFile(path=folder / "a.md", kind="project"),
    ]
    loaded = Loaded(at=now() + timedelta(seconds=5), files=listed)
    write(project, {"CLAUDE.local.md": "Written since."})
    os.utime(project / "CLAUDE.local.md", (0, loaded.at.timestamp() + 5))

    texts = replace(workspace, loaded=loaded).instructions

    assert set(texts.values()) == {"Later.", "Written since.", "The organisation's."}


def test_what_claude_may_read(workspace, home):
    project = write(workspace.project, {".claude/settings.json": deny("./private/**", "//a\0/b", model=3)})
    write(home, {".claude/settings.json": json.dumps({"permissions": {"ask": ["Read(*.sql)"], "deny": [3, "(("]}})})
    (project / "out").symlink_to(home)
    (project / "public").symlink_to("private")
    reported.keep(project, None, Policy(deny=("Read(hr)",)))
    access = replace(workspace, ask_host=lambda path: "deny" if path.name == "host.py" else None).access

    closed = ["private/a", "Private/gone/b", "src/../private/a", "public/a", "out/a", "../a", home, "a.sql", "hr/a"]
    assert [path for path in [*closed, "host.py", "a\0"] if access.may_read(Path(path))] == []
    assert all(access.may_read(Path(path)) for path in [".", "src/a.py", project / "privateer.py"])
