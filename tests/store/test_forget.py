"""After `forget`, a search of everything that we store finds nothing of the memory, and no model hears of it."""

import errno

import pytest

from memory_core.base import log, state
from memory_core.base.files import replace_file
from memory_core.store import archive
from memory_core.store.folder import Store
from tests.store.scenes import WRITER, cut_short, dream, fail_to_save, garbled, holders, save
from tests.support.folders import backups, contents, fill, memory, read, transcript, write
from tests.support.front_ends import FRONT_ENDS

FERRY = "My sister Ingrid takes the zeppelin to Tromsø every Thursday."
WORDS = ("Ingrid", "zeppelin", "Tromsø")


def found(home, words=WORDS):
    return {word: where for word in words if (where := holders(word, home))}


def test_nothing_is_left_anywhere(user, home, monkeypatch):
    fill(user.folder, a="Alpha stands.", b="Beta stands.", c="Gamma stands.", old=f"Delta stands. {FERRY}")
    user.replies[WRITER] = {
        "write": [{"name": "trip.md", "content": memory("trip", FERRY, "user", FERRY), "quote": FERRY}]
    }
    user.say(f"Remember this: {FERRY}", answer="Noted: Ingrid takes the zeppelin on Thursdays.")
    user.shell("rule", "add", "trip.md", "--tool", "Bash", "--match", "book zeppelin")
    user.shell("promote", "trip.md", "--yes")
    dream(user, removed=[{"file": "old.md", "why": "trip.md has the zeppelin now"}])
    dream(user, renamed=[{"file": "trip.md", "to": "family.md"}], removed=[{"file": "b.md", "why": "not about Ingrid"}])
    user.shell("archive", "family.md")
    user.shell("restore", "family.md")
    with monkeypatch.context() as reviewing:
        reviewing.setenv("DREAM_PASS_REVIEW", "all")
        dream(user, rewritten=[{"file": "a.md", "content": memory("a", f"Alpha stands. {FERRY}")}])
        dream(user, removed=[{"file": "c.md", "why": "It matters less than Tromsø."}])
    dream(user, "--dry-run", rewritten=[{"file": "c.md", "content": memory("c", FERRY)}])
    fail_to_save(user, f"Deploys go out on Mondays. {FERRY}")
    log.error(f"the writer said: {FERRY}")
    write(state.of_folder(user.folder, ""), {"queue.json.part": FERRY, "news.json.damaged": f'{{"text": "{FERRY}'})
    places = " ".join(found(home)["zeppelin"])
    for place in ("files.zip:", "archive", "inbox.json", "queue.json", "turns.json", "news.json", "rules.json", ".log"):
        assert place in places

    shown = user.shell("forget", "family.md", "--yes")

    assert shown.code == 0 and found(home) == {}
    assert holders("trip.md", home) == []
    assert holders("Deploys go out on Mondays.", state.of_folder(user.folder, ""))
    assert "remove c.md" in user.shell("review").text
    assert user.shell("restore", "old.md").code == 0 and "Delta stands." in read(user.folder, "old.md")
    assert "is damaged." not in user.shell("doctor").text.replace("none is damaged.", "")


def test_no_model_hears_of_it_again(user, monkeypatch):
    monkeypatch.setenv("DREAM_PASS_EVERY", "3")
    fill(user.folder, a="Alpha stands.")
    transcript(user.folder.parent, "earlier", FERRY, "Deploys go out on Mondays.")
    save(user, "trip", FERRY, "user")
    fail_to_save(user, f"As I said: {FERRY}")
    user.slash("forget trip --yes")
    user.prompts.clear()

    user.replies |= {"[dream-pass:gate]": "YES", WRITER: {}}
    user.say("Run the tests.")
    user.slash("deep")
    user.send({"kind": "compaction", "messages": [{"role": "user", "text": FERRY}, {"role": "user", "text": "Hi."}]})

    heard = "\n".join(user.prompts)
    assert "Deploys go out on Mondays." in heard and not any(word in heard for word in WORDS)


@pytest.mark.parametrize("spoil", [cut_short, garbled])
def test_a_damaged_zip_does_not_stop_it_and_keeps_no_copy(user, home, spoil):
    fill(user.folder, a="Alpha stands.", b="Beta stands.", trip=FERRY, z="Zeta stands.")
    for name in "bz":
        dream(user, removed=[{"file": f"{name}.md"}])
    copies = backups(user.folder)[-1] / "files.zip"
    copies.write_bytes(spoil(copies.read_bytes()))

    shown = user.shell("forget", "trip", "--yes")

    assert shown.code == 0 and found(home) == {}
    assert f"{copies} was damaged and could not be searched, so it is deleted." in shown.text


def test_a_damaged_zip_in_the_archive_may_be_a_last_copy_and_is_named(user):
    fill(user.folder, a="Alpha stands.", b="Beta stands.", trip=FERRY)
    user.shell("archive", "b")
    zips = [path for directory in archive.directories(Store(user.folder)) for path in directory.glob("*.zip")]
    for path in zips:
        path.write_bytes(cut_short(path.read_bytes()))

    shown = user.shell("forget", "trip", "--yes")

    assert shown.code == 1
    assert all(path.exists() and f"{path} is damaged and could not be searched" in shown.text for path in zips)


def test_an_archived_memory_is_forgotten_after_its_backups_are_pruned(user, home):
    fill(user.folder, a="Alpha stands.", trip=FERRY)
    user.shell("archive", "trip")
    (backups(user.folder)[0] / "files.zip").unlink()
    assert user.shell("forget", "trip", "--yes").code == 0 and found(home) == {}


def test_what_it_said_earlier_goes_too(user, home):
    fill(user.folder, a="Alpha stands.", trip=FERRY)
    dream(user, rewritten=[{"file": "trip.md", "content": memory("trip", "She walks now.")}])
    dream(user, rewritten=[{"file": "a.md", "content": memory("a", "Omega stands."), "why": "The zeppelin is over."}])
    user.shell("forget", "trip", "--yes")
    assert found(home) == {}


@pytest.mark.parametrize(
    ("fact", "reason", "word"),
    [
        ("我姐姐每周四坐飞艇去哈尔滨。", "重复了：姐姐每周四坐飞艇。", "飞艇"),
        ("Сестра летает на дирижабле в Мурманск.", "Это про Мурманск", "Мурманск"),
        ("The door code is 48213.", "Unlike 48213", "48213"),
    ],
)
def test_in_any_language(user, home, fact, reason, word):
    fill(user.folder, a="Alpha stands.", b="Beta stands.", trip=fact)
    dream(user, removed=[{"file": "b.md", "why": reason}])
    user.shell("forget", "trip", "--yes")
    assert holders(word, home) == []


def test_other_memories_keep_their_history(user):
    fill(user.folder, data="The nightly job starts at three.", a=FERRY, b="Beta stands.")
    save(user, "tabs", "Indent with tabs in every file.", "feedback")
    before = contents(user.folder)
    edit = {"file": "data.md", "edits": [{"old": "three", "new": "four"}], "why": "data.md had the wrong hour"}
    dream(user, rewritten=[edit], removed=[{"file": "b.md"}])

    user.shell("forget", "a.md", "--yes")

    assert "data.md had the wrong hour" in user.shell("log").text
    assert "Indent with tabs in every file." in user.shell("why", "tabs").text
    assert user.shell("undo").code == 0
    assert all(contents(user.folder)[name] == before[name] for name in ("data.md", "b.md", "tabs.md"))


def test_a_memory_that_says_the_same_is_named_and_can_still_be_undone(user):
    before = contents(fill(user.folder, trip=FERRY, notes=f"Alpha stands. {FERRY}"))
    dream(user, rewritten=[{"file": "notes.md", "edits": [{"old": "Alpha", "new": "Omega"}]}])
    assert "also stated in notes.md" in user.shell("forget", "trip", "--yes").text
    user.shell("undo")
    assert contents(user.folder)["notes.md"] == before["notes.md"]


def test_one_that_was_interrupted_is_finished_by_another(user, home, monkeypatch):
    fill(user.folder, a="Alpha stands.", b="Beta stands.", trip=FERRY)
    dream(user, removed=[{"file": "b.md", "why": "not about Ingrid"}])

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as stopping:
        stopping.setattr("memory_core.store.erasing.memory._erase", interrupt)
        assert user.shell("forget", "trip", "--yes").code == 1
    assert user.shell("forget", "trip.md", "--yes").code == 0 and found(home) == {}
    assert Store(user.folder).vetoes.load().forgotten


def test_a_turn_that_was_queued_before_it_is_still_saved(user):
    fill(user.folder, a="Alpha stands.", trip=FERRY)
    fail_to_save(user, "Remember this: The server listens on port 8080.")
    user.shell("forget", "trip", "--yes")
    shown = save(user, "port", "The server listens on port 8080.")
    assert (user.folder / "port.md").exists() and "damaged" not in shown.text


@pytest.mark.parametrize("front_end", FRONT_ENDS)
def test_each_front_end_says_where_it_still_stands(user, home, monkeypatch, front_end):
    fill(user.folder, trip=FERRY, notes=f"Alpha stands. {FERRY}", b="Beta stands.")
    dream(user, removed=[{"file": "b.md"}])
    copies = backups(user.folder)[0] / "files.zip"

    def full_disk(path, data):
        if path == copies:
            raise OSError(errno.ENOSPC, "No space left on device")
        replace_file(path, data)

    monkeypatch.setattr("memory_core.store.erasing.files.replace_file", full_disk)
    words = "forget trip --yes"
    shown = user.do(front_end, shell=words, slash=words, buttons=["forget trip", "Forget it"])
    assert "also stated in notes.md" in shown.text and f"{copies} could not be scrubbed (No space" in shown.text
