"""Zips that `import` refuses whole, and those that people make by hand."""

import json
import random
import struct
import warnings
import zipfile

import pytest

from memory_core.base.errors import FolderError
from memory_core.store.travel import unzipping, zipping
from tests.support.folders import contents, entry, exactly, fill, memory, read


@pytest.fixture
def path(laptop):
    fill(laptop.folder, a="Alpha.", b="Beta.")
    laptop.do("export", laptop.home / "out.zip")
    return laptop.home / "out.zip"


@pytest.fixture
def refusal(desktop, path):
    """What import says of the zip, having changed nothing."""
    fill(desktop.folder, c="Gamma.")

    def attempt():
        before = exactly(desktop.home / ".claude")
        shown = desktop.shell("import", path)
        assert (shown.code, "Nothing was imported." in shown.text) == (1, True), shown.text
        assert exactly(desktop.home / ".claude") == before
        assert not (desktop.folder / ".dream-backup").exists()
        return shown.text

    return attempt


def member_called(name, **attributes):
    """By exactly that name, which `ZipInfo` would tidy."""
    member = zipfile.ZipInfo("x")
    member.filename, member.compress_type = name, zipfile.ZIP_DEFLATED
    for attribute, value in attributes.items():
        setattr(member, attribute, value)
    return member


def append(path, name, data="Text.", **attributes):
    with zipfile.ZipFile(path, "a") as zipped, warnings.catch_warnings(action="ignore"):
        zipped.writestr(member_called(name, **attributes), data)


def rewrite(path, change):
    with zipfile.ZipFile(path) as zipped:
        members = change({name: zipped.read(name) for name in zipped.namelist()})
    # In one go: on Windows, each append would turn the backslashes in the zip's directory, but not in its headers.
    with zipfile.ZipFile(path, "w") as zipped:
        for name, data in members.items():
            zipped.writestr(member_called(name), data)


def in_manifest(path, change):
    def edit(members):
        manifest = json.loads(members[zipping.MANIFEST])
        change(manifest)
        return members | {zipping.MANIFEST: json.dumps(manifest)}

    rewrite(path, edit)


@pytest.mark.parametrize(
    "name",
    ["../x.md", "memory/../../x.md", "/tmp/x.md", "C:/x.md", "memory/C:x.md", "memory\\..\\x.md", "memory/.. /x.md"],
)
def test_a_path_that_leads_out(path, refusal, name):
    append(path, name)
    assert "names a path outside the folder" in refusal()


@pytest.mark.parametrize(
    "fields", [{"name": ".."}, {"agent": "../x"}, {"in_home": "../x"}, {"lines": {"../x.md": {"versions": ["gone.0"]}}}]
)
def test_a_path_in_the_manifest_that_leads_out(path, refusal, fields):
    in_manifest(path, lambda manifest: manifest["folders"][0].update(fields))
    assert "names a path outside the folder" in refusal()


def test_a_symbolic_link(path, refusal):
    append(path, "memory/link.md", "../../settings.json", external_attr=0o120777 << 16)
    assert "symbolic link" in refusal()


def test_a_name_that_stands_twice(path, refusal):
    append(path, "memory/a.md")
    assert "twice" in refusal()


def test_a_newer_or_garbled_manifest(path, refusal):
    in_manifest(path, lambda manifest: manifest.update(version=2))
    assert "newer dream-pass" in refusal()
    rewrite(path, lambda members: members | {zipping.MANIFEST: "{"})
    assert "damaged" in refusal()


def test_one_that_lacks_a_file(path, refusal):
    rewrite(path, lambda members: {name: data for name, data in members.items() if name != "memory/b.md"})
    assert "it lacks b.md" in refusal()


def test_garbled_rules(path, refusal):
    append(path, f"memory/{zipping.RULES}", "[")
    assert "rules" in refusal()


@pytest.mark.parametrize("kept", [0, 0.1, 0.5, 0.99])
def test_one_that_was_cut_short(path, refusal, kept):
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * kept)])
    assert "damaged" in refusal()


def test_no_garbled_byte_crashes_it_or_changes_a_text(path):
    data = path.read_bytes()
    texts = {note.text for note in unzipping.read(path).folders[0].notes.values()}
    chance = random.Random(1)
    refused = 0
    for at in range(len(data)):
        path.write_bytes(data[:at] + bytes([data[at] ^ chance.randrange(1, 256)]) + data[at + 1 :])
        try:
            assert {note.text for note in unzipping.read(path).folders[0].notes.values()} == texts, at
        except FolderError:
            refused += 1
    assert refused > len(data) / 2


def test_a_file_that_unpacks_to_too_much(path, refusal):
    append(path, "memory/big.md", "a" * 1_000_001)
    assert "too large" in refusal()


def test_a_file_that_understates_its_size(path, refusal):
    append(path, "memory/big.md", "a" * 5_000_000)
    path.write_bytes(path.read_bytes().replace(struct.pack("<I", 5_000_000), struct.pack("<I", 10)))
    assert "damaged" in refusal()


@pytest.mark.parametrize(("limit", "value"), [("MOST_FILES", 4), ("MOST_BYTES", 10_000)])
def test_too_much_in_all(path, refusal, monkeypatch, limit, value):
    append(path, "memory/more.md", "a" * 10_000)
    monkeypatch.setattr(zipping, limit, value)
    assert "too large" in refusal()


def test_a_zip_of_something_else(path, refusal):
    rewrite(path, lambda _: {"README.md": "A project."})
    assert "no export" in refusal()


def test_only_markdown_is_imported_and_nothing_in_a_dot_folder(desktop, path):
    for name in ("memory/.dream-backup/vetoes.json", "memory/.git/x.md", "memory/run.sh"):
        append(path, name)
    assert "Left out memory/run.sh" in desktop.do("import", path)
    assert sorted(contents(desktop.folder)) == ["MEMORY.md", "a.md", "b.md"]


def test_an_export_that_was_unpacked_edited_and_zipped_again(laptop, desktop, path):
    desktop.do("import", path)

    def again(members):
        members["memory/a.md"] = memory("a", "Alpha, edited.")
        members[zipping.MANIFEST] = b"\xef\xbb\xbf" + members[zipping.MANIFEST]
        return {f"out\\{name}": data for name, data in members.items()} | {"__MACOSX/._out": "x"}

    rewrite(path, again)
    assert "Import: 1 rewritten\n" in desktop.do("import", path)


def test_a_folder_that_was_zipped_by_hand(desktop, path):
    fill(desktop.folder, a="Another Alpha.")
    rewrite(path, lambda members: {name: data for name, data in members.items() if name != zipping.MANIFEST})
    assert "1 added · more waits in review" in desktop.do("import", path)
    assert read(desktop.folder) == entry("a.md") + entry("b.md")
