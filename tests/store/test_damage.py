"""Each file that we store, cut short and garbled, under each verb."""

import json
import os
import shutil
from contextlib import suppress

import pytest

from memory_core.actions.examine import model_of
from memory_core.base import state
from memory_core.base.values import Stored
from memory_core.store import stored
from memory_core.store.commit.disk import Disk
from memory_core.store.folder import Store
from memory_core.store.runs import undo
from tests.store.scenes import claude_writes, cut_short, dream, fail_to_save, garbled, lived_in, save
from tests.store.test_proof import Killed, Scene, kill
from tests.support.folders import backups, contents, exactly, fill, read
from tests.support.saved import Saved
from tests.support.tools import ROOT

SHELL = [
    "log",
    "log --json",
    "undo",
    "undo --file c.md",
    "redo",
    "review",
    "review --accept all",
    "review --accept preview",
    "review --reject all",
    "run",
    "check",
    "why port.md",
    "lock a.md",
    "forget a.md --yes",
    "archive e.md",
    "restore c.md",
    "list --archived",
    "search fact --archived",
    "rule list",
    "promote pnpm.md --yes",
    "projects",
    "export ~/new.zip",
    "import ~/exported.zip",
    "where",
    "doctor",
]
VERBS = {words: lambda user, words=words: user.shell(*map(os.path.expanduser, words.split())) for words in SHELL} | {
    "Claude's write": lambda user: claude_writes(user, "utc", "The tests need TZ=UTC."),
    "a dream": lambda user: dream(user, removed=[{"file": "e.md"}]),
    "a save": lambda user: save(user, "office", "The office closes at six."),
    "a start": lambda user: user.send({"kind": "hello"}),
    "/dream show": lambda user: user.slash("show", has_screen=True),
    "/memory-fork": lambda user: user.slash(command="memory-fork"),
    "/memory-fork undo": lambda user: user.slash("undo", command="memory-fork"),
}
# The journal has tests of its own below, and a log has no format to break.
SWEPT = [kind for kind in stored.FILES if kind.pattern != "journal.json" and kind.place != "log"]


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)


def newest(user, kind):
    """The scene makes most kinds of file. Any other is written empty."""
    paths = [found.path for found in [*stored.of_folder(user.folder), *stored.of_machine()] if found.kind == kind]
    if not paths:
        tops = {"store": Store(user.folder).directory, "folder": state.of_folder(user.folder, "")}
        paths = [tops.get(kind.place, state.directory()) / kind.pattern]
        paths[0].write_text(model_of(kind)().model_dump_json(indent=1))
    return max(paths, key=lambda path: path.stat().st_mtime_ns if "archive" in kind.pattern else str(path))


def effect(user):
    """What a verb did to the folder, less the stamps that differ from one try to the next."""
    return {name: b"locked: true" in data for name, data in contents(user.folder).items()}


@pytest.fixture(scope="module")
def undamaged():
    """Each verb's exit status and effect. The scene is the same for every kind of file, so they are found once."""
    return {}


@pytest.mark.parametrize("kind", SWEPT, ids=lambda kind: kind.pattern)
def test_a_verb_does_what_it_would_have_done_or_nothing(user, home, monkeypatch, undamaged, kind):
    lived_in(user, monkeypatch)
    path = newest(user, kind)
    whole, untouched = path.read_bytes(), effect(user)
    saved = Saved(home)

    def attempt(verb, data):
        saved.put_back()
        path.write_bytes(data)
        return verb(user)

    for name, verb in VERBS.items():
        if name not in undamaged:
            undamaged[name] = attempt(verb, whole).code, effect(user)
        code, intended = undamaged[name]
        for data in (cut_short(whole), garbled(whole)):
            shown = attempt(verb, data)
            context = f"{name}, {len(data)} of {len(whole)} bytes:\n{shown.text}"
            aside = path.with_name(f"{path.name}.damaged")
            assert "unexpected" not in shown.text and "invalid choice" not in shown.text, context
            assert effect(user) in (intended, untouched), context
            if aside.exists() or effect(user) != intended or shown.code != code:
                assert path.name in shown.text, context
            if name.startswith("forget"):
                assert "a.md" not in effect(user), context
            elif name.startswith("restore") and "archive" in kind.pattern:  # From its other copy. Both then go.
                assert effect(user) == intended, context
            elif aside.exists():
                assert aside.read_bytes() == data, context
            else:
                assert path.read_bytes() == data, context
            if name in {"doctor", "a save", "log"}:
                doctor = shown if name == "doctor" else user.shell("doctor")
                assert doctor.code == 1 and f"FIX  {path}" in doctor.text, f"{context}\n{doctor.text}"


def test_the_table_names_every_file(user, monkeypatch):
    lived_in(user, monkeypatch)
    everything = [*stored.of_folder(user.folder), *stored.of_machine()]
    assert [found.path for found in everything if not found.kind and found.path.stat().st_size] == []
    assert all(issubclass(model_of(kind), Stored) for kind in stored.FILES if ":" in kind.format)
    manual = read(ROOT, "docs/storage.md")
    assert [kind.pattern for kind in stored.FILES if kind.pattern.split("*")[-1].lstrip("/") not in manual] == []


def test_doctor_says_who_saves_what_is_queued_and_that_the_files_are_whole(user, monkeypatch):
    lived_in(user, monkeypatch)
    for shown in (user.shell("doctor"), user.slash("doctor")):
        assert "Saving is on" in shown.text and "none is damaged" in shown.text
        assert "1 turn waits" in shown.text and '"The staging box is rebuilt every Monday." (1 try' in shown.text
        [fault] = [line for line in shown.text.splitlines() if line.startswith("FIX")]
        assert "A save failed" in fault


def test_doctor_masks_a_secret_in_the_queue(user):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    fail_to_save(user, f"Push with {token} today.")
    shown = user.shell("doctor")
    assert "Push with" in shown.text and token not in shown.text


@pytest.mark.parametrize("name", ["run.json", "files.zip"])
@pytest.mark.parametrize("author", ["dream", "claude"])
def test_a_damaged_run_since_the_turn_does_not_stop_its_save(user, author, name):
    fill(user.folder, a="Alpha.", b="Beta.")
    fail_to_save(user, "Remember this: The server listens on port 8080.")
    if author == "dream":
        dream(user, removed=[{"file": "b.md"}])
    else:
        claude_writes(user, "utc", "The tests need TZ=UTC.")
    path = backups(user.folder)[-1] / name
    path.write_bytes(cut_short(path.read_bytes()))

    shown = save(user, "port", "The server listens on port 8080.")

    assert (user.folder / "port.md").exists() and f"{name}.damaged" in shown.text, shown.text
    assert "failed" not in shown.text


def test_undo_does_not_pass_over_a_damaged_dream_and_says_how_to(user, monkeypatch):
    lived_in(user, monkeypatch)
    *_, earlier, last = backups(user.folder)
    (last / "run.json").write_bytes(cut_short((last / "run.json").read_bytes()))
    for _ in range(2):
        shown = user.shell("undo")
        assert shown.code == 1 and f"undo --id {earlier.name}" in shown.text and not (user.folder / "b.md").exists()
    assert user.shell("undo", "--id", earlier.name).code == 0 and (user.folder / "b.md").exists()


def test_a_damaged_save_does_not_stop_the_undo_of_a_dream(user):
    fill(user.folder, a="Alpha.", b="Beta.")
    dream(user, removed=[{"file": "b.md"}])
    save(user, "port", "The server listens on port 8080.")
    (backups(user.folder)[-1] / "run.json").write_bytes(b"")
    assert user.slash("undo", command="memory-fork").code == 1
    assert user.shell("undo").code == 0 and (user.folder / "b.md").exists()


@pytest.mark.parametrize("name", ["run.json", "files.zip"])
def test_no_garbled_byte_makes_undo_lose_a_memory(user, tmp_path, name):
    before = contents(fill(user.folder, a="Alpha."))
    dream(user, rewritten=[{"file": "a.md", "edits": [{"old": "Alpha", "new": "Omega"}]}])
    after = contents(user.folder)
    saved = shutil.copytree(user.folder, tmp_path / "saved")
    path = backups(user.folder)[0] / name
    whole = path.read_bytes()
    for at in range(0, len(whole), 5):
        shutil.rmtree(user.folder)
        shutil.copytree(saved, user.folder)
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        shown = user.shell("undo")
        assert "unexpected" not in shown.text and contents(user.folder) in (before, after), (at, shown.text)


def test_held_changes_that_are_whole_outlive_a_damaged_inbox(user, monkeypatch):
    monkeypatch.setenv("DREAM_PASS_REVIEW", "all")
    fill(user.folder, a="Alpha.", b="Beta.", c="Gamma.")
    dream(user, removed=[{"file": "a.md"}, {"file": "b.md"}])
    inbox = Store(user.folder).inbox.path
    inbox.write_bytes(inbox.read_bytes()[:-40])
    shown = user.shell("review")
    assert "remove a.md" in shown.text and "inbox.json.damaged" in shown.text


def test_dreams_wait_for_damaged_vetoes_until_the_user_lets_them_go(user):
    fill(user.folder, a="Alpha.", b="Beta.")
    vetoes = Store(user.folder).vetoes.path
    vetoes.parent.mkdir()
    vetoes.write_text('{"version": 1, "declinex": {}, "forgotten": []}')
    assert [dream(user, removed=[{"file": "b.md"}]).code for _ in range(2)] == [1, 1]
    assert "Claude saves memory by itself" in user.slash(command="memory-fork").text
    vetoes.with_name("vetoes.json.damaged").unlink()
    assert dream(user, removed=[{"file": "b.md"}]).code == 0


def test_restore_says_so_when_it_may_have_passed_over_a_newer_copy(user):
    fill(user.folder, a="Alpha.")
    user.shell("archive", "a")
    older = set(user.folder.glob(".dream-backup/archive/*.zip"))
    fill(user.folder, a="Omega.")
    user.shell("archive", "a")
    [newer] = set(user.folder.glob(".dream-backup/archive/*.zip")) - older
    for copy in (newer, state.of_folder(user.folder, "archive") / newer.name):
        copy.write_bytes(cut_short(copy.read_bytes()))
    assert f"{newer} is damaged" in user.shell("restore", "a").text and "Alpha." in read(user.folder, "a.md")


def test_a_damaged_switch_is_off_until_it_is_set_again(user):
    user.slash("on", command="memory-fork")
    state.of_folder(user.folder, "switch.json").write_bytes(b"\0\0")
    assert "was damaged" in user.slash(command="memory-fork").text
    assert "Saving is on" in user.slash("on", command="memory-fork").text


def test_a_file_from_a_newer_release_is_left_where_it_is(user):
    fill(user.folder, a="Alpha.")
    inbox = Store(user.folder).inbox.path
    inbox.parent.mkdir()
    inbox.write_text(json.dumps({"version": 2}))
    for verb in ("review", "doctor"):
        shown = user.shell(verb)
        assert shown.code == 1 and "newer dream-pass" in shown.text
    assert json.loads(inbox.read_text()) == {"version": 2}


@pytest.mark.parametrize("spoil", [cut_short, garbled, lambda _: b""], ids=["cut short", "garbled", "empty"])
def test_a_damaged_journal_is_rebuilt_wherever_the_commit_stopped(tmp_path, monkeypatch, shell, spoil):
    monkeypatch.setattr("memory_core.changes.wording.stamped", lambda text, *_: text)
    scene = Scene(tmp_path, "apply")
    tried = 0
    for _ in scene.each_step(kill):
        for journal in list(scene.folder.glob(".dream-backup/pending*/journal.json")):
            journal.write_bytes(spoil(journal.read_bytes()))
            assert "journal.json.damaged" in shell("check", scene.folder)[1]
            scene.assert_whole()
            scene.assert_nothing_lost()
            tried += 1
    assert tried >= 20


def test_with_neither_journal_nor_record_the_copies_come_back_under_new_names(user):
    class Dying(Disk):
        def move(self, source, target):
            super().move(source, target)
            if target.name.startswith("old-"):
                self.read = self.move = None
                raise Killed

    fill(user.folder, a="Alpha.")
    dream(user, rewritten=[{"file": "a.md", "edits": [{"old": "Alpha", "new": "Omega"}]}])
    text = exactly(user.folder)["a.md"][0]
    with suppress(Killed, TypeError):
        undo.undo(Store(user.folder, Dying()))
    for path in user.folder.glob(".dream-backup/pending*/**/*.json"):
        path.write_bytes(b"")

    shown = user.shell("check")

    [recovered] = user.folder.glob("recovered-*.md")
    assert recovered.read_bytes() == text and recovered.name in shown.text
