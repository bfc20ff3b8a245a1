"""What may not be looked at is not reported as gone, or as empty."""

import os
from pathlib import Path

from memory_core.claude.machine import Place


def refusing(original, name):
    def call(path, *arguments, **keywords):
        if Path(path).name == name:
            raise PermissionError(13, "Permission denied", str(path))
        return original(path, *arguments, **keywords)

    return call


def test_a_project_that_may_not_be_looked_at_is_not_gone(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "is_dir", refusing(Path.is_dir, "closed"))
    assert Place(folder, tmp_path / "closed").does_project_exist is None
    assert Place(folder, tmp_path / "gone").does_project_exist is False


def test_projects_that_may_not_be_listed_are_an_error(shell, monkeypatch):
    monkeypatch.setattr(os, "scandir", refusing(os.scandir, "projects"))
    code, said = shell("projects")
    assert code == 1 and "Permission denied" in said
