"""A failure of git's is an error and no fact, and nothing of the repository's is run."""

import os

import pytest

from memory_core.actions.check import check
from memory_core.claude import git, identity
from memory_core.claude.git import GitError
from memory_core.claude.machine import Place
from tests.support import folders
from tests.support.folders import fill, repository, write


def refuse(project, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")


def uninstall(project, monkeypatch):
    monkeypatch.setenv("PATH", str(project / "nothing"))


def damage(project, monkeypatch):
    (project / ".git" / "config").write_text("[[[")


def time_out(project, monkeypatch):
    monkeypatch.setattr(git, "_SECONDS", 0)


@pytest.mark.parametrize("fault", [refuse, uninstall, damage, time_out])
def test_a_failure_is_reported_and_says_nothing_of_the_repository(workspace, folder, monkeypatch, fault):
    project = repository(workspace.project, "src/a.py", "lib/src/deep.py", ".claude/agent-memory-local/x/MEMORY.md")
    fill(folder, a="See src/deep.py.", b="See src/new.py.")
    fault(project, monkeypatch)

    [finding] = check(workspace).findings

    assert finding.kind == "git-failed" and "not checked: git " in finding.message
    assert Place(project / ".claude/agent-memory-local/x", project, "x", "local").is_checked_in is None
    with pytest.raises(GitError):
        identity.origin_of(project)


def test_an_export_goes_on_without_git(workspace, folder, shell, tmp_path, monkeypatch):
    refuse(repository(workspace.project), monkeypatch)
    fill(folder, a="Alpha.")
    assert shell("export", tmp_path / "out.zip", folder)[0] == 0


def test_no_commit_yet_and_a_linked_directory_are_no_failures(workspace, folder):
    folders.git(workspace.project, "init", "-q")
    write(workspace.project, {"src/a.py": ""})
    (workspace.project / "linked").symlink_to("src")
    fill(folder, a="See linked/new.py and src/new.py.")
    [finding] = check(workspace).findings
    assert finding.message == "names src/new.py, which the repository lacks; git has no record of it here"


def test_it_answers_for_the_directory_even_inside_another_repositorys_hook(tmp_path, monkeypatch):
    ours, other = repository(tmp_path / "ours", "ours.py"), repository(tmp_path / "other", "other.py")
    monkeypatch.setenv("GIT_DIR", str(other / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(other / ".git" / "index"))
    assert git.fields(ours, "ls-files") == ["ours.py"]


@pytest.mark.skipif(os.name == "nt", reason="the program is a shell script")
def test_no_program_of_the_repositorys_is_run(workspace, tmp_path, monkeypatch):
    project = repository(workspace.project, "a.txt")
    write(project, {".gitattributes": "* diff=own filter=own\n", "a.txt": "Changed."})
    write(project, {"git": f"#!/bin/sh\n: > {tmp_path / 'ran'}\n"})
    (project / "git").chmod(0o755)
    for setting in ("core.fsmonitor", "core.pager", "diff.external", "diff.own.textconv", "filter.own.clean"):
        folders.git(project, "config", setting, project / "git")
    monkeypatch.setenv("PATH", f".{os.pathsep}{os.environ['PATH']}")

    assert "+The file a.txt" in git.ask(project, "log", "-p")
    assert "+The file a.txt" in git.ask(project, "diff-tree", "--root", "-p", "HEAD")
    assert git.fields(project, "grep", "-l", "Changed") == ["a.txt"]
    assert "a.txt" in git.fields(project, "ls-files", "--cached", "--others")
    assert not (tmp_path / "ran").exists()
