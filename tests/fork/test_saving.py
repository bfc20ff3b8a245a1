"""The judge, the writer and the queue."""

from dataclasses import replace
from datetime import timedelta

import pytest

from benchmarks.generate import generate
from memory_core.actions.accept import accept
from memory_core.actions.saving import why_unable
from memory_core.base.values import now
from memory_core.changes.vetoes import Vetoes, tombstones
from memory_core.claude import requests
from memory_core.folder import index
from memory_core.llm.model import Answer, Model
from memory_core.relay.jobs import ToolCall, Turn
from memory_core.store import undo
from memory_core.store.queue import Queue
from memory_fork import saving
from memory_fork.exchange import exchange_of
from memory_fork.guard import wrote_memory
from tests.core.test_compose import crowded
from tests.support.folders import contents, entry, fill, memory, read, write
from tests.support.scripted import Scripted

TABS = "I always want tabs, not spaces."
UPDATE = "UPDATE: tabs"


def exchange(typed, session="this-session", at=None, tools=(), previous_answer=""):
    calls = tuple(ToolCall(tool=tool) for tool in tools)
    turn = Turn(
        kind="turn", at=at or now(), typed=(typed,), answer="Done.", calls=calls, previous_answer=previous_answer
    )
    return exchange_of(turn, session, was_held_back=True)


def writing(body="Use tabs, not spaces.", type="feedback", quote=TABS, name="tabs.md"):
    return {"write": [{"name": name, "content": memory("tabs", body, type), "quote": quote}]}


@pytest.fixture
def save(workspace):
    def run(typed, *replies, **how):
        model = Scripted(*replies)
        return saving.save(workspace, Model(model), [exchange(typed, **how)]), model.prompts

    return run


@pytest.mark.parametrize("reply", ["SKIP", "skip.", "`SKIP`", "**SKIP** - routine"])
def test_a_skip_touches_nothing(folder, save, reply):
    assert save("Would Obsidian help here?", reply)[0].note == "nothing to remember" and list(folder.iterdir()) == []


@pytest.mark.parametrize("reply", [UPDATE, "`UPDATE: tabs`", "**Update:** tabs", "Looking at it.\nUPDATE：tabs"])
def test_an_update_is_written(save, reply):
    assert save(TABS, reply, writing())[0].status == "applied"


def test_repeating_a_memory_saves_nothing(folder, save):
    fill(folder, tabs=memory("tabs", "Use tabs, not spaces.", "feedback"))
    assert save(TABS, UPDATE, writing())[0].files == ()


@pytest.mark.parametrize(
    ("typed", "remember", "forget"),
    [
        *(
            (text, True, False)
            for text in [
                "Remember that X.",
                "Thanks. please remember: X",
                "Can you remember this?",
                "Don't forget X",
                "keep in mind X",
                "请记住这个",
                "Запомни это",
                "Add that to your memory",
            ]
        ),
        *(
            (text, False, True)
            for text in ["Forget that.", "ok, forget what I said about X", "Remove it from memory.", "忘掉这个"]
        ),
        *(
            (text, False, False)
            for text in [
                "I remember that bug",
                "Do you remember the port?",
                "I always forget the flag",
                "Remove the memory leak",
                "Store the rows in memory",
                "Fix the remember-me box",
            ]
        ),
    ],
)
def test_plain_requests(typed, remember, forget):
    assert (requests.asks_to_remember(typed), requests.asks_to_forget(typed)) == (remember, forget)


def test_a_request_that_changes_nothing_says_so(save):
    assert "nothing changed" in save("Remember this.", {})[0].note


def test_a_request_outlives_a_failing_judge(workspace):
    model = Scripted(Answer(fault="down"), writing(type="project"))
    assert (
        saving.save(workspace, Model(model), [exchange("Hello."), exchange("Remember the tabs.")]).status == "applied"
    )


@pytest.mark.parametrize(
    ("typed", "how", "reply", "reason"),
    [
        (TABS, {}, writing(quote="ALWAYS want tabs  not spaces"), None),
        (TABS, {}, writing(quote="I love tabs above all"), "did not type"),
        (TABS, {}, writing(quote="", type="user"), "did not type"),
        (TABS, {}, writing(quote="", type="project"), None),
        (f"Look: <pasted_content>{TABS}</pasted_content>", {}, writing(), "did not type"),
        (
            "Yes, always do that.",
            {"previous_answer": "Shall I use tabs, not spaces?"},
            writing(quote="use tabs, not spaces"),
            None,
        ),
        ("Yes, always do that.", {"previous_answer": "Shall I use tabs?"}, writing(quote="yes always do that"), None),
        (
            "No, never do that.",
            {"previous_answer": "Shall I use tabs, not spaces?"},
            writing(quote="use tabs, not spaces"),
            "did not type",
        ),
        (
            "ok now run the tests",
            {"previous_answer": "Shall I use tabs, not spaces?"},
            writing(quote="use tabs, not spaces"),
            "did not type",
        ),
        ("Note: use tabs", {}, writing(quote="use tabs"), None),
        (TABS, {"tools": ["WebFetch"]}, writing(), None),
        ("Summarise that page.", {"tools": ["WebFetch"]}, writing(quote="", type="project"), "read the web"),
        ("Summarise that page.", {"tools": ["mcp__wiki__get"]}, writing(quote="Summarise that page."), "read the web"),
        ("Summarise that page.", {"tools": ["WebSearch"]}, {"delete": ["tabs_old.md"]}, "read the web"),
    ],
)
def test_only_the_users_words_are_saved_in_their_name(folder, save, typed, how, reply, reason):
    fill(folder, tabs_old="Tabs were once banned.")
    run, _ = save(typed, UPDATE, reply, **how)
    assert [reason in notice.why for notice in run.held] == ([True] if reason else [])
    assert bool(run.files) == (reason is None)


def test_a_held_save_can_be_accepted_and_undone(folder, workspace, store, save):
    save(TABS, UPDATE, writing(quote=""))
    accept(workspace, "all")
    assert "tabs.md" in read(folder) and store.inbox.load().items == ()
    undo.undo_save(store, "another-session")
    assert contents(folder) == {}


def test_the_writer_sees_few_memories_and_is_shown_one_that_it_asks_for(folder, save):
    far = generate(folder, 60).names[30]
    write(folder, {"tabs.md": memory("tabs", "Indent with spaces, never tabs.")})
    edit = {"write": [{"name": far, "edits": [{"old": "description: ", "new": "description: Tabs. "}], "quote": TABS}]}

    run, [_, first, second] = save(TABS, UPDATE, {"write": [{"name": far}]}, edit)

    assert "never tabs." in first and first.count("memory: ") <= 3 and len(first) < 18_000
    assert f"memory: {far}" not in first and f"memory: {far}" in second
    assert f"({far}) — Tabs. " in read(folder) and run.files[0].file == far


def test_a_file_saved_while_the_writer_thinks_is_shown_again(folder, save):
    fill(folder, tabs="Tabs: undecided.")

    def meanwhile(_):
        write(folder, {"tabs.md": memory("tabs", "Tabs: undecided. Width 4.")})
        return writing("Tabs: yes.")

    _, prompts = save(TABS, UPDATE, meanwhile, writing("Tabs: yes. Width 4."))
    assert "Width 4." in prompts[-1] and "Tabs: yes. Width 4." in read(folder, "tabs.md")


def test_a_save_drops_its_entry_and_leaves_the_owners_dead_one(folder, store, save):
    write(fill(folder, tabs="Use tabs everywhere."), {"MEMORY.md": entry("tabs.md") + entry("gone.md")})
    save("Forget the tabs rule.", {"delete": ["tabs.md"]})
    assert read(folder) == entry("gone.md") and len(store.vetoes.load().forgotten) == 1


def test_a_correction_loads_though_the_index_is_full(folder, apply, save):
    crowded(folder)
    apply()
    moved = next(f"p{n}.md" for n in range(230) if f"(p{n}.md)" not in read(folder))
    save(
        f"Remember that {moved} is cancelled.",
        {"write": [{"name": moved, "edits": [{"old": "About", "new": "Cancelled:"}]}]},
    )
    assert f"({moved}) — Cancelled:" in read(folder) and index.measure(read(folder)).fits()
    assert f"({moved})" not in read(folder, "MEMORY-2.md")


def test_the_queue_keeps_order_and_adopts_what_a_dead_conversation_left(workspace):
    queue, other = Queue(workspace), Queue(replace(workspace, session="other"))
    long_ago = now() - timedelta(hours=1)
    for each in (exchange("second"), exchange("first", at=now() - timedelta(seconds=1))):
        queue.add(each)
    other.add(exchange("orphan", "other", long_ago))
    other.add(exchange("still theirs", "other"))
    with other.turn():
        assert [each.typed for each in queue.take(only_requests=False)] == ["first", "second"]
    batch = queue.take(only_requests=False)
    assert [(each.typed, each.attempts) for each in batch] == [("orphan", 1), ("first", 2), ("second", 2)]
    queue.remove(batch)
    assert [each.typed for each in other.take(only_requests=False)] == ["still theirs"]


@pytest.mark.parametrize(
    ("command", "wrote"),
    [
        ("echo x >> {}/a.md", True),
        ("cat {}/a.md 2>/dev/null", False),
        ("echo x > a.md", False),
        ('grep -rn "=>" {}', False),
        ("cat {}/a.md; npm test > log", False),
    ],
)
def test_a_shell_write_counts_as_claudes_own_save(folder, tmp_path, command, wrote):
    assert wrote_memory([ToolCall(tool="Bash", command=command.format(folder))], folder, tmp_path) == wrote


def test_after_reading_the_web_a_deletion_and_an_edit_must_be_what_the_user_spoke_of(folder, save):
    fill(folder, tabs="Use tabs.", hosting="We are on Heroku.")
    web = {"tools": ["WebFetch"]}
    assert save("Forget it, just read the page", {"delete": ["tabs.md"]}, **web)[0].held
    assert save("Forget the tabs rule", {"delete": ["tabs.md"]}, **web)[0].files
    typed = "By the way, the whole production service moved over to Render last week"
    edit = {"write": [{"name": "hosting.md", "edits": [{"old": "Heroku", "new": "Render"}], "quote": typed}]}
    assert save(typed, "UPDATE: hosting", edit, **web)[0].files


def test_asking_again_outweighs_an_undo(store, save):
    save(f"Remember: {TABS}", writing())
    undo.undo_save(store, "this-session")
    assert save(TABS, UPDATE, writing())[0].refused and save(f"Remember: {TABS}", writing())[0].files


def test_a_save_edits_a_memory_of_87_kb_and_keeps_a_hook_with_facts_of_its_own(folder, save):
    write(fill(folder, big="Filler words. " * 6_200), {"MEMORY.md": "- [Big](big.md) — pager 555-0100\n"})
    edit = {"write": [{"name": "big.md", "edits": [{"old": "About big", "new": "Reworded"}]}]}
    assert save("Remember this.", edit)[0].files and read(folder) == "- [Big](big.md) — pager 555-0100\n"


def test_a_forgotten_long_memory_hides_only_what_restates_it():
    text = "The nightly job always starts at three. Run it from the ops box. Tests are skipped. Check the first log."
    vetoes = Vetoes().forgetting(tombstones(text, now()))
    said = [
        exchange(typed, at=now() - timedelta(days=1)).said[0]
        for typed in ("always run the tests first", "nightly job starts at three")
    ]
    assert list(map(vetoes.hides, said)) == [False, True]


@pytest.mark.parametrize("files", [{"MEMORY.md": b"caf\xe9"}, {".dream-backup/inbox.json": "damaged"}])
def test_claude_is_not_held_back_from_a_folder_that_we_cannot_save_in(folder, files):
    assert why_unable(folder) is None and why_unable(write(folder, files))
