"""What `export` asks before it writes, and what travels besides the memories."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

from dream_pass.verbs import Call, Question, export
from memory_core.claude.locate import Location
from memory_core.claude.options import Options
from memory_core.claude.workspace import Workspace
from tests.support.folders import SECRET, contents, entry, fill, memory, read, repository, write
from tests.travel.conftest import on_posix

FACT = "The vault code word is tangerine, says Marisol."


def rewrite(path, change):
    with zipfile.ZipFile(path) as zipped:
        members = {name: zipped.read(name) for name in zipped.namelist()}
    with zipfile.ZipFile(path, "w") as zipped:
        for name, data in change(members).items():
            zipped.writestr(name, data)


def is_asked(machine, path, *flags, cwd=None):
    """With no terminal, in a shell and as `/dream`, the zip stays as it is until `--yes` is given."""
    before = path.read_bytes() if path.exists() else None
    shown = machine.shell("export", path, *flags, typed="y\n", cwd=cwd)
    with machine.using(cwd) as user:
        slash = user.slash(" ".join(["export", str(path), *flags]))
    assert (shown.code, slash.code, "--yes" in shown.text, "--yes" in slash.text) == (1, 1, True, True)
    assert (path.read_bytes() if path.exists() else None) == before
    machine.do("export", path, *flags, "--yes", cwd=cwd)
    assert path.read_bytes() != before
    return shown.text


@pytest.mark.parametrize("flags", [(), ("--all",)])
def test_only_our_own_earlier_export_is_replaced_unasked(laptop, desktop, flags):
    fill(laptop.folder, a="Alpha.", b="Beta.")
    fill(desktop.folder, c="Gamma.")
    path = laptop.home / "all.zip"
    laptop.do("export", path, *flags)
    (laptop.folder / "b.md").unlink()
    fill(laptop.folder_of(laptop.home), new="Of a new project.")
    laptop.do("export", path, *flags)
    assert "another machine's export" in is_asked(desktop, path, *flags)


def test_an_export_of_other_folders_is_not_replaced_unasked(laptop):
    fill(laptop.folder, a="Alpha.")
    fill(laptop.folder_of(laptop.home), b="Beta.")
    path = laptop.home / "out.zip"
    laptop.do("export", path, "--all")
    assert "other folders" in is_asked(laptop, path)
    assert "other folders" in is_asked(laptop, path, cwd=laptop.home)


def test_a_zip_that_release_0_2_0_wrote_imports_and_is_not_replaced_unasked(laptop):
    """There, b.md was archived and a.md changed after the two machines had been in step."""
    path = Path(shutil.copy(Path(__file__).with_name("exported-by-0.2.0.zip"), laptop.home))
    fill(laptop.folder, a="Alpha.", b="Beta.")
    assert "1 removed · 1 rewritten" in laptop.do("import", path)
    assert (read(laptop.folder, "a.md"), read(laptop.folder)) == (memory("a", "Alpha, changed."), entry("a.md"))
    assert "which machine" in is_asked(laptop, path)


def test_the_export_from_before_a_wipe_is_not_replaced_unasked(laptop):
    fill(laptop.folder, a="Alpha.", b="Beta.")
    laptop.do("export", laptop.home / "out.zip")
    shutil.rmtree(laptop.folder)
    fill(laptop.folder, new="A first note.")
    assert "wiped" in is_asked(laptop, laptop.home / "out.zip")


@pytest.mark.parametrize("where", ["a memory", "the archive"])
def test_a_secret_is_asked_about_before_it_is_written(laptop, where):
    repository(laptop.project)
    fill(laptop.folder, a=f"The key is {SECRET}", b="Beta.")
    if where == "the archive":
        laptop.do("archive", "a.md")
    asked = is_asked(laptop, laptop.project / "shop.zip")
    assert "a.md holds what looks like a secret" in asked
    assert (f"git repository {laptop.project}" in asked, SECRET in asked) == (True, False)


def test_a_terminal_is_asked_everything_in_one_question(laptop, desktop):
    fill(laptop.folder, a=f"The key is {SECRET}")
    fill(desktop.folder, b="Beta.")
    desktop.do("export", laptop.home / "out.zip")
    with laptop.using():
        call = Call(Workspace(Location(laptop.folder, "the test"), Options(), laptop.project), ask=lambda _: "")
        question = export.export(call, str(laptop.home / "out.zip"), yes=False)
    assert isinstance(question, Question)
    assert ("secret" in question.text, "another machine's" in question.text) == (True, True)


def test_the_archive_travels_once_and_restores_with_its_entry(laptop, desktop):
    before = contents(fill(laptop.folder, a="Alpha.", b="Beta."))
    laptop.do("archive", "b.md")
    assert "Added to the archive: 1 text" in laptop.send_to(desktop, "--dry-run")
    assert desktop.archived == []
    laptop.send_to(desktop)
    assert "archive" not in laptop.send_to(desktop) + desktop.send_to(laptop)
    desktop.do("restore", "b.md")
    assert contents(desktop.folder) == before


@pytest.mark.parametrize(("name", "text"), [("c", "An earlier wording."), ("vault", FACT)])
def test_archived_text_that_was_forgotten_here_is_refused(laptop, desktop, name, text):
    fill(desktop.folder, a="Alpha.", c=FACT)
    desktop.do("forget", "c.md", "--yes")
    fill(laptop.folder, **{"a": "Alpha.", "b": "Beta.", name: text})
    for each in ("b", name):
        laptop.do("archive", f"{each}.md")
    assert f"Refused the archived {name}.md: you had it forgotten here" in laptop.send_to(desktop)
    assert desktop.archived == [memory("b", "Beta.")]


@pytest.mark.parametrize("field", ["file", "index"])
@pytest.mark.parametrize("name", ["../out.md", "/etc/out.md", ".git/hooks/x.md", "a\\..\\..\\b.md"])
def test_an_archive_that_would_restore_outside_the_folder_is_refused_whole(laptop, desktop, field, name):
    fill(laptop.folder, a="Alpha.")
    laptop.do("export", laptop.home / "out.zip")
    item = json.dumps({"version": 1, "file": "b.md", "text": "Beta."} | {field: name})
    rewrite(laptop.home / "out.zip", lambda members: members | {"memory/.archive/x.json": item})
    shown = desktop.shell("import", laptop.home / "out.zip")
    assert (shown.code, "outside the folder" in shown.text, contents(desktop.folder)) == (1, True, {})


@on_posix
@pytest.mark.parametrize("verb", ["import", "move"])
def test_what_was_private_stays_private(laptop, desktop, verb):
    source = laptop.folder if verb == "import" else desktop.folder_of(desktop.home / "gone")
    fill(source, **{"a": "Alpha.", "b": "Beta.", "ops/c": "Gamma.", "both": "Theirs."})
    write(desktop.folder, {"both.md": memory("both", "Ours.")})
    modes = {"a.md": 0o600, "b.md": 0o644, "both.md": 0o600, "ops": 0o700, ".": 0o700}
    for name, mode in modes.items():
        (source / name).chmod(mode)
    if verb == "import":
        laptop.send_to(desktop)
        assert (laptop.home / "out.zip").stat().st_mode & 0o777 == 0o600
    else:
        desktop.do("move", desktop.home / "gone")
    desktop.do("review", "--accept", "all")
    assert "Theirs." in read(desktop.folder, "both.md")
    assert {name: (desktop.folder / name).stat().st_mode & 0o777 for name in modes} == modes


@on_posix
def test_a_zip_opens_no_file_further_than_this_machine_would(laptop, desktop):
    (fill(laptop.folder, a="Alpha.") / "a.md").chmod(0o4777)
    laptop.send_to(desktop)
    assert (desktop.folder / "a.md").stat().st_mode & 0o7113 == 0


@on_posix
def test_a_folder_that_a_group_shares_stays_shared(laptop, desktop):
    fill(laptop.folder, a="Alpha.").chmod(0o750)
    fill(desktop.folder, b="Beta.").chmod(0o775)
    laptop.send_to(desktop)
    assert desktop.folder.stat().st_mode & 0o777 == 0o770
