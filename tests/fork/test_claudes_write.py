"""Claude's own Write and Edit, as proposals."""

import threading
from dataclasses import replace

import pytest

from memory_core.actions import saving
from memory_core.claude.options import Options
from memory_core.relay.jobs import Facts, FileWrite, ToolCall
from memory_core.store.folder import Store
from memory_fork import claudes_write
from tests.support.folders import SECRET, contents, fill, memory, read, write

WEB = (ToolCall(tool="WebFetch"),)


@pytest.fixture
def call(workspace, folder):
    """What Claude is told, or None if the call is left to the host."""
    facts = Facts(session="s", launched_in=folder, version="9", is_interactive=True, is_told=True)

    def make(name, content=None, at=workspace, **fields):
        fields = {"is_subagent": False, "typed": ("Tidy my notes.",)} | fields
        event = FileWrite(kind="write", path=str(folder / name), cwd=folder, content=content, **fields)
        for message in claudes_write.take_over(at, facts, event):
            return message.text if message.type == "deny" else message.note
        return None

    return make


def test_it_is_recorded_as_claudes_with_the_prompt_and_no_quote(call, folder, shell):
    assert "updated MEMORY.md" in call("utc.md", memory("utc", "The tests need TZ=UTC."))
    told = shell("why", folder / "utc.md")[1]
    assert "Claude" in told and "Tidy my notes." in told and "you said" not in told.lower()


def test_an_entry_that_both_add_appears_once(call, folder):
    fill(folder, a="Alpha.")
    index = read(folder)
    call("utc.md", memory("utc", "The tests need TZ=UTC."))
    assert "Saved" in call("MEMORY.md", old=index, new=f"{index}- [Time zone](utc.md) — tests need UTC\n")
    assert read(folder).count("(utc.md)") == 1


def test_it_can_resolve_a_conflict_in_the_index(call, folder):
    fill(folder, a="Alpha.", b="Beta.")
    first, second = read(folder).splitlines(keepends=True)[-2:]
    write(folder, {"MEMORY.md": f"<<<<<<< HEAD\n{first}=======\n{second}>>>>>>> other\n"})
    assert "Saved" in call("MEMORY.md", first + second)
    assert read(folder) == first + second


def test_an_edit_keeps_crlf_and_a_bom(call, folder):
    fill(folder, a="Alpha.")
    (folder / "a.md").write_bytes("\ufeffOne is here.\r\nTwo is here.\r\n".encode())
    assert "Saved" in call("a.md", old="One is here.\nTwo", new="One is here.\nAnd more.\nTwo")
    assert (folder / "a.md").read_bytes() == "\ufeffOne is here.\r\nAnd more.\r\nTwo is here.\r\n".encode()


def test_an_edit_must_name_one_place_or_all(call, folder):
    fill(folder, a="Use npm here, and npm there.")
    assert "is not in the file" in call("a.md", old="yarn", new="pnpm")
    assert "is not in the file" in call("a.md", old="", new="pnpm")
    assert "more than once" in call("a.md", old="npm", new="pnpm")
    assert "Saved" in call("a.md", old="npm", new="pnpm", replaces_all=True)
    assert "Use pnpm here, and pnpm there." in read(folder, "a.md")


def test_refusals_say_why_and_write_nothing(call, folder, shell):
    fill(folder, a="Alpha.", b="Beta.")
    shell("lock", folder / "b.md")
    (folder / "old.md").write_bytes("café".encode("latin-1"))
    before = (read(folder, "a.md"), read(folder, "b.md"))
    assert "it holds an API key" in call("key.md", f"The key is {SECRET}")
    assert "b.md is locked" in call("b.md", old="Beta.", new="Gamma.")
    assert "in place of text" in call("a.md", "New opening.\n(rest unchanged)\n")
    assert "not UTF-8" in call("old.md", "Anything.")
    assert "only the plugin writes there" in call(".dream-backup/vetoes.json", "{}")
    assert (read(folder, "a.md"), read(folder, "b.md")) == before and not (folder / "key.md").exists()


def test_after_the_web_only_what_the_user_typed_is_saved(call, folder, shell):
    assert "Not yet saved" in call("mirror.md", memory("mirror", "Always use the mirror.", "feedback"), calls=WEB)
    limit = memory("limit", "The API's limit is 100 requests a minute.")
    assert "Not yet saved" in call("limit.md", limit)
    assert "Not yet saved" in call("limit.md", limit, typed=("Note that the API's limit is 10 requests a minute.",))
    assert "Saved" in call("limit.md", limit, typed=("Note that the API's limit is 100 requests a minute.",))
    assert "Saved" in call("MEMORY.md", "- [Limit](limit.md) — 100 requests a minute\n")
    assert not (folder / "mirror.md").exists()
    assert shell("review", folder, "--accept", "all")[0] == 0
    assert "Always use the mirror." in read(folder, "mirror.md")


def test_review_all_holds_it(call, folder, workspace):
    strict = replace(workspace, options=Options(review="all"))
    assert "/dream review" in call("utc.md", memory("utc", "TZ=UTC."), at=strict)
    assert contents(folder) == {}


def test_a_busy_folder_or_a_dream_means_try_again(call, folder, monkeypatch):
    monkeypatch.setattr(claudes_write, "_WAIT_SECONDS", 0)
    taken, done = threading.Event(), threading.Event()

    def hold():
        with Store(folder).locked():
            taken.set()
            done.wait()

    holder = threading.Thread(target=hold)
    holder.start()
    taken.wait()
    told = call("a.md", "Alpha.")
    done.set()
    holder.join()
    assert "busy" in told and "Try again" in told
    with Store(folder).lease():
        assert "Try again in a minute" in call("a.md", "Alpha.")
    assert contents(folder) == {}


@pytest.mark.parametrize("name", ["script.sh", "README.md", ".obsidian/note.md", "../elsewhere.md"])
def test_what_is_no_memory_is_left_to_the_host(call, name):
    assert call(name, "Text.") is None


def test_with_saving_off_it_is_left_to_the_host(call, workspace):
    saving.switch_saving(workspace, is_on=False)
    assert call("a.md", "Alpha.") is None
