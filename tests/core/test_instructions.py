from dataclasses import replace

from tests.support.folders import write


def test_rules_and_imports_are_instructions(workspace, home):
    write(
        workspace.project,
        {
            "CLAUDE.md": "\ufeff@docs/style.md\r\nSee @~/.claude/mine.md, not `@a.md`.\r\n```\r\n@a.md\r\n```\r\n",
            "a.md": "Not imported.",
            "docs/style.md": "Also @../CLAUDE.md and @more\\ style.md. Ask sam@a.md or @nobody.",
            "docs/more style.md": "Tabs.",
            ".claude/rules/api/errors.MD": "Wrap errors.",
        },
    )
    config = write(home / ".claude", {"rules/tone.md": "Be brief.", "mine.md": "Mine."})
    assert list(replace(workspace, config=config).instructions) == [
        "CLAUDE.md",
        ".claude/rules/api/errors.MD",
        "~/.claude/rules/tone.md",
        "docs/style.md",
        "~/.claude/mine.md",
        "docs/more style.md",
    ]


def test_only_the_users_own_files_import_from_elsewhere(workspace, home):
    write(home, {"diary.md": "Private.", "shared.md": "Shared.", ".claude/CLAUDE.md": "@~/shared.md"})
    write(workspace.project, {"CLAUDE.md": "@~/diary.md @../home/diary.md @.env", ".env": "Private."})
    texts = replace(workspace, config=home / ".claude").instructions.values()
    assert "Shared." in texts
    assert "Private." not in texts
