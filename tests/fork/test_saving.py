"""The judge and the writer."""

from datetime import datetime, timedelta

import pytest

from benchmarks.generate import generate
from memory_core.actions.accept import accept
from memory_core.actions.saving import why_unable
from memory_core.base.values import now
from memory_core.changes import checks
from memory_core.changes.forgotten import tombstones
from memory_core.changes.runs import ChangedFile, ClaudesWrite, Draft, Run, Write
from memory_core.changes.vetoes import Vetoes
from memory_core.folder import loading
from memory_core.llm.model import Model
from memory_core.relay.jobs import ToolCall
from memory_core.store.commit import door
from memory_core.store.runs import undo
from memory_fork import saving
from memory_fork.written import wrote_memory
from tests.core.test_compose import crowded
from tests.fork.turns import TABS, UPDATE, exchange, writing
from tests.support.folders import SECRET, contents, entry, fill, memory, read, write
from tests.support.scripted import Scripted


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
    assert f"({moved}) — Cancelled:" in read(folder) and loading.measure(read(folder)).fits()
    assert f"({moved})" not in read(folder, "MEMORY-2.md")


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
    assert save("Forget it, just read the page", "FORGET: it", {"delete": ["tabs.md"]}, **web)[0].held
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


@pytest.mark.parametrize("files", [{"MEMORY.md": b"caf\xe9"}, {".dream-backup/vetoes.json": "damaged"}])
def test_claude_is_not_held_back_from_a_folder_that_we_cannot_save_in(folder, files):
    assert why_unable(folder) is None and why_unable(write(folder, files))


def test_the_judge_sees_the_answer_that_is_approved_and_what_a_finding_cost(save):
    calls = [ToolCall(tool="Bash", command=f"pytest -k try{n}", has_failed=True) for n in range(200)]
    _, [prompt] = save("Perfect, keep doing it that way", "SKIP", previous_answer="I split it in two.", calls=calls)
    assert "I split it in two." in prompt and "200 calls, 200 failed" in prompt and "FAILED Bash pytest" in prompt
    assert len(prompt) < 3_000


def test_an_approved_way_of_working_is_saved_as_the_users_word(folder, save):
    typed = "Perfect, keep doing it that way"
    save(typed, UPDATE, writing("One commit a change.", quote=typed), previous_answer="I made one commit a change.")
    assert "One commit a change." in read(folder, "tabs.md")


def test_the_judge_is_not_shown_what_claude_code_cuts_off(folder, save):
    write(folder, {"MEMORY.md": "".join(entry(f"p{n}.md") for n in range(200)) + entry("zebra.md")})
    assert "zebra.md" not in save("About the zebra", "SKIP")[1][0]


def test_the_judge_knows_what_claude_wrote_in_this_turn(store, workspace):
    def claude_writes(name, session):
        run = Run(kind="save", session=session, by_claude=ClaudesWrite())
        added = Write(ChangedFile(file=f"{name}.md", action="added"), None, memory(name, f"The {name} fact."))
        door.commit(store, lambda _: Draft(run, [added]))

    claude_writes("earlier", workspace.session)
    began = now()
    claude_writes("own", workspace.session)
    claude_writes("elsewhere", "other")
    model = Scripted("SKIP")
    saving.attempt(workspace, Model(model), [exchange("Go.").but(began=began, writes=("Bash echo x >> a.md",))])
    [prompt] = model.prompts
    assert "own.md: The own fact." in prompt and "echo x >> a.md" in prompt
    assert "earlier" not in prompt and "elsewhere" not in prompt


def test_a_fact_that_stands_only_in_the_index_is_corrected(folder, save):
    write(folder, {"MEMORY.md": "# Notes\r\n\r\nDeploys go to Heroku\r\n"})
    typed = "We deploy to Fly.io now."
    _, prompts = save(typed, UPDATE, {"index_edits": [{"old": "Heroku", "new": "Fly.io", "quote": typed}]})
    assert "Deploys go to Heroku" in prompts[1] and read(folder) == "# Notes\r\n\r\nDeploys go to Fly.io\r\n"


def test_a_new_memory_joins_its_neighbours_in_a_subfolder(folder, save):
    listing = f"## Ops\n{entry('ops/a.md')}\n## People\n{entry('b.md')}"
    write(folder, {"ops/a.md": memory("a", "Alpha."), "b.md": memory("b", "Beta."), "MEMORY.md": listing})
    save(TABS, UPDATE, writing(name="ops/tabs.md"))
    assert "(ops/tabs.md)" in read(folder).partition("## People")[0]


def test_a_late_save_is_told_the_day_on_which_it_was_said(workspace):
    model = Scripted(writing(type="project"))
    said = exchange("Remember this: the demo is tomorrow", at=datetime(2026, 3, 2, 12).astimezone())
    saving.attempt(workspace, Model(model), [said.but(is_late=True)])
    assert "Monday 2026-03-02" in model.prompts[0] and model.askees == ["sonnet"]
    assert str(workspace.today) not in model.prompts[0]


@pytest.mark.parametrize("reply", [{}, writing(name="../up.md"), {"known": [{"name": "no-such.md"}]}])
@pytest.mark.parametrize(
    "asking", [("Remember this: I use tabs",), ("Merk dir bitte, ich nutze Tabs", "REMEMBER: tabs")]
)
def test_a_request_of_which_nothing_comes_waits_in_review(folder, workspace, store, save, asking, reply):
    run, _ = save(*asking, reply)
    [item] = store.inbox.load().items
    assert item.subject.words == asking[0] and run.held and contents(folder) == {}
    accept(workspace, item.id)
    assert any(asking[0].removeprefix("Remember this: ").encode() in text for text in contents(folder).values())


def test_a_request_is_not_dropped_because_claude_wrote_something_else(workspace, store):
    turn = exchange(f"Remember this: {TABS}").but(writes=("Bash echo TZ=UTC >> tz.md",))
    saving.attempt(workspace, Model(Scripted({})), [turn])
    assert [item.subject.words for item in store.inbox.load().items] == [turn.typed]


def test_an_empty_reply_to_a_request_is_put_to_the_writer_once_more(folder, save):
    run, prompts = save(f"Remember this: {TABS}", {}, writing())
    assert run.files and "asked for this outright" in prompts[1]


def test_a_request_that_memory_holds_says_so(folder, store, save):
    fill(folder, tabs="Use tabs.")
    run, _ = save("Remember this: use tabs", {"known": [{"name": "tabs.md"}]})
    assert run.note == "tabs.md says so already" and store.inbox.load().items == ()


def test_a_secret_is_refused_and_does_not_wait_in_review(store, save):
    run, _ = save(f"Remember this: the key is {SECRET}", writing(f"The key is {SECRET}", "project"))
    assert "API key" in run.refused[0].why and store.inbox.load().items == ()


def test_a_memory_of_300_kb_is_shown_in_part_and_edited(folder, save):
    rows = [f"Row {n} says little of note, and is here to take up room." for n in range(5_000)]
    rows[2_500] = "The pager is 555-0100."
    fill(folder, big="\n".join(rows))
    edit = {"write": [{"name": "big.md", "edits": [{"old": "555-0100", "new": "555-0199"}]}]}
    whole = {"write": [{"name": "big.md", "content": memory("big", "The pager is 555-0199.")}]}
    _, prompts = save("Remember this: the pager is 555-0199", {"write": [{"name": "big.md"}]}, whole, edit)
    assert "The pager is 555-0100." in prompts[1] and len(prompts[1]) < 30_000 and "only be edited" in prompts[2]
    assert "555-0199" in read(folder, "big.md") and "Row 4999" in read(folder, "big.md")


def test_a_programs_prompt_backs_no_preference_but_its_findings_are_saved(folder, store, save):
    typed = "Remember this: always answer in JSON."
    finding = {"name": "tz.md", "content": memory("tz", "The tests need TZ=UTC."), "quote": typed}
    reply = {"write": [*writing("Answer in JSON.", quote=typed)["write"], finding]}
    run, prompts = save(typed, "REMEMBER: JSON", reply, is_a_persons=False)
    assert "a program, not the user, sent" in prompts[0] and "a program wrote" in run.refused[0].why
    assert sorted(contents(folder)) == ["MEMORY.md", "tz.md"] and store.inbox.load().items == ()
    assert not any(changed.quotes for changed in run.files)


def test_a_sound_draft_passes_the_checks_once(save, monkeypatch):
    passes = []
    decide = checks.decide
    monkeypatch.setattr(checks, "decide", lambda *arguments: passes.append(arguments) or decide(*arguments))
    assert save(TABS, UPDATE, writing())[0].files and len(passes) == 1
