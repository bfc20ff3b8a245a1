"""What a shell makes of Claude Code's last report. `tests/host/test_agreement.py` compares the rest with the host."""

import json
import os
from dataclasses import replace

from memory_core.claude import locate
from memory_core.claude.options import Options
from memory_core.claude.reported import Policy
from tests.support.folders import git, repository, transcript, typed_row, write


def test_a_report_holds_until_what_it_was_made_from_changes(workspace, home, tmp_path):
    project = repository(workspace.project, "src/a.py")
    write(home, {".claude/settings.json": json.dumps({"autoMemoryDirectory": "~/notes", "spinnerTipsEnabled": "no"})})

    def folder(cwd=project, **variables):
        return locate.locate(cwd, os.environ | variables).folder

    locate.keep_report(tmp_path / "reported", Policy(), project, os.environ)
    write(project, {".claude/settings.local.json": json.dumps({"permissions": {"allow": ["Bash(ls)"]}})})
    assert folder() == folder(project / "src") == tmp_path / "reported"
    assert folder(tmp_path) == home / "notes"
    assert folder(CLAUDE_CONFIG_DIR=str(tmp_path / "work")).is_relative_to(tmp_path / "work")

    write(home, {".claude/settings.json": json.dumps({"autoMemoryDirectory": "~/notes"})})
    assert folder() == home / "notes"


def test_a_later_conversation_that_agrees_withdraws_the_report(workspace, tmp_path):
    own = locate.locate(workspace.project, os.environ)
    locate.keep_report(tmp_path / "once", Policy(), workspace.project, os.environ)
    locate.keep_report(own.folder, Policy(), workspace.project, os.environ)
    assert locate.locate(workspace.project, os.environ) == own


def test_a_bare_repositorys_worktrees_share_their_transcripts(workspace, home, tmp_path):
    top = tmp_path.resolve()
    git(top, "clone", "--bare", repository(workspace.project), "shop.git")
    for name in ("one", "two"):
        git(top / "shop.git", "worktree", "add", top / name)
    for name in ("one", "two", "two-old"):
        transcript(home / ".claude/projects" / locate.slug(top / name), name, typed_row("Hi.", cwd=str(top / name)))

    in_one = replace(workspace, project=top / "one", config=home / ".claude", options=Options())

    assert {path.stem for path in in_one.conversations()} == {"one", "two"}
