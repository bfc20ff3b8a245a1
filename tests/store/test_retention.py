"""We keep no record of a conversation for longer than Claude Code keeps its transcript."""

import json
import shutil
from itertools import count

import pytest

from memory_core.base import state
from memory_core.base.errors import ModelError
from memory_core.base.values import now
from memory_core.store.waiting import queue
from tests.rules.ruled import NPM, Ruled, called
from tests.support.folders import contents, fill, memory, transcript, typed_row

PRIVATE = "The xylophone merger"
PORT = "Remember this: staging is on port 8443."
_rows = count()


@pytest.fixture
def user(monkeypatch):
    monkeypatch.setattr("memory_core.claude.attendance._BATCH_SECONDS", 0)
    user = Ruled("first")
    fill(user.folder, pnpm=memory("pnpm", user.WORDS, "feedback"), old="An old fact.")
    return user


def say(user, *typed, is_kept=True):
    rows = [f"row-{next(_rows)}" for _ in typed]
    if is_kept:
        transcript(user.folder.parent, user.session, called("npm i xylophone"), typed_row(typed[-1], uuid=rows[-1]))
    turn = {"kind": "turn", "at": now(), "typed": typed, "prompt_ids": rows, "answer": f"{PRIVATE} is noted."}
    return user.send(turn, is_told=True, transcript=path_of(user), prompt_row=rows[-1])


def path_of(user):
    return user.folder.parent / f"{user.session}.jsonl"


def start(user, monkeypatch, **facts):
    """Another conversation, after the first one's Claude Code has ended."""
    monkeypatch.setattr(queue, "_is_running", lambda _: False)
    user.session = "later"
    return user.send({"kind": "hello"}, **facts)


def fail(_):
    raise ModelError("scripted")


def holding(word, *tops):
    paths = (path for top in tops or [state.directory()] for path in top.rglob("*") if path.is_file())
    return sorted(path.name.rpartition("-")[2] for path in paths if word.encode() in path.read_bytes())


def with_a_record(user):
    user.add()
    say(user, f"{PRIVATE} is on Monday.")
    user.plan(rules=[NPM | {"memory": "old.md"}])
    user.check("npm install xylophone", transcript=path_of(user))
    user.replies["[memory-fork:judge]"] = user.replies["[memory-fork]"] = fail
    say(user, f"{PRIVATE} has moved.")
    say(user, PORT)
    assert holding("xylophone") == ["queue.json", "rules.json", "turns.json"]


@pytest.fixture
def elsewhere(tmp_path):
    (tmp_path / "other").mkdir()
    return {"launched_in": tmp_path / "other"}


@pytest.mark.parametrize("is_resumed", [False, True])
def test_of_a_conversation_that_is_not_kept_only_the_memory_and_its_quote_remain(user, is_resumed):
    if is_resumed:
        transcript(user.folder.parent, user.session, "From when it was kept.")
    user.add()
    user.replies["[memory-fork:judge]"] = fail
    say(user, f"{PRIVATE} is on Monday.", is_kept=False)
    user.check("npm install xylophone", transcript=path_of(user))
    port = {"name": "port.md", "content": memory("port", "Staging is on port 8443."), "quote": "is on port 8443"}
    user.replies["[memory-fork]"] = {"write": [port]}
    say(user, f"{PRIVATE} is off. {PORT}", is_kept=False)
    assert "is on port 8443" in user.shell("why", "port").text and user.rules[0]["fired"] == 1
    assert holding("xylophone", state.directory(), user.folder) == []


def test_its_request_waits_without_the_rest_of_the_turn(user):
    user.replies["[memory-fork]"] = fail
    say(user, f"{PRIVATE} is off.", PORT, is_kept=False)
    assert [each.typed for each in queue.queued(user.folder)] == [PORT] and holding("xylophone") == []


@pytest.mark.parametrize("is_attended", [True, False])
def test_the_record_goes_with_its_transcript_and_no_sooner(user, monkeypatch, elsewhere, is_attended):
    with_a_record(user)
    start(user, monkeypatch, is_interactive=is_attended, **elsewhere)
    assert holding("xylophone") == ["queue.json", "rules.json", "turns.json"]

    (user.folder.parent / "first.jsonl").unlink()
    shown = start(user, monkeypatch, is_interactive=is_attended, **elsewhere)
    assert holding("xylophone") == [] and "purged" not in shown.text
    assert [each.typed for each in queue.queued(user.folder)] == [PORT]
    assert user.rules[0]["fired"] == 1 and len(user.offers) == 1


def test_a_transcript_in_another_of_claude_codes_directories_still_counts(user, monkeypatch, elsewhere, tmp_path):
    with_a_record(user)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "work"))
    start(user, monkeypatch, **elsewhere)
    assert holding("xylophone") == ["queue.json", "rules.json", "turns.json"]


@pytest.mark.parametrize("answer", ["Delete", None])
def test_after_a_purge_the_record_goes_and_the_user_is_asked_once_about_the_rest(user, monkeypatch, elsewhere, answer):
    user.shell("archive", "old.md")
    fill(user.folder, old="Another old fact.")
    with_a_record(user)
    own = state.of_folder(user.folder, "")
    shutil.rmtree(user.folder.parent)

    start(user, monkeypatch, is_interactive=False, **elsewhere)
    assert holding("xylophone") == [] and not list(own.rglob("*.gz"))
    shown = start(user, monkeypatch, **elsewhere)
    assert "purged or renamed" in shown.text and "1 archived memory, 2 rules, 1 waiting request" in shown.text
    assert "purged" not in start(user, monkeypatch, **elsewhere).text
    if answer:
        user.send({"kind": "press", "press": shown.button(answer).press}, **elsewhere)
        assert not own.exists()
    else:
        assert len(list(own.glob("archive/*.zip"))) == 1 and holding("8443") == ["queue.json"]
        assert len(json.loads((own / "rules.json").read_text("utf-8"))["rules"]) == 2
    assert not user.folder.parent.exists()


def test_a_purged_project_with_nothing_of_the_users_leaves_no_trace_and_no_question(user, monkeypatch, elsewhere):
    say(user, f"{PRIVATE} is on Monday.")
    own = state.of_folder(user.folder, "")
    shutil.rmtree(user.folder.parent)
    assert "purged" not in start(user, monkeypatch, **elsewhere).text
    assert not own.exists() and holding("xylophone") == []


def test_a_purge_is_noticed_in_a_directory_made_anew_and_spares_what_came_after(user, monkeypatch):
    user.shell("archive", "old.md")
    say(user, f"{PRIVATE} is on Monday.")
    shutil.rmtree(user.folder.parent)
    user.folder.mkdir(parents=True)
    shown = start(user, monkeypatch)
    assert "1 archived memory" in shown.text and list(user.folder.iterdir()) == []

    fill(user.folder, new="A new fact.")
    user.shell("archive", "new.md")
    user.press("Delete", on=shown)
    archived = user.shell("list", "--archived").text
    assert "new.md" in archived and "old.md" not in archived


@pytest.mark.parametrize("gone", ["the memory folder", "all of Claude Code's directory"])
def test_other_losses_are_no_purge(user, monkeypatch, gone):
    say(user, "Hello.")
    before = contents(user.folder)
    if gone == "the memory folder":
        shutil.rmtree(user.folder)
        user.folder.mkdir()
        start(user, monkeypatch)
        [run] = json.loads(user.shell("log", "--json").text)["runs"][:1]
        user.shell("undo", "--id", run["id"])
        assert contents(user.folder) == before
    else:
        shutil.rmtree(user.folder.parents[2])
        start(user, monkeypatch)
        assert len(list(state.of_folder(user.folder, "").rglob("*.gz"))) == len(before)
