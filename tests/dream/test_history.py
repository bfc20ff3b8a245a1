import json
import shutil
from dataclasses import replace

import pytest

from benchmarks.history.histories import Made, write_transcript
from dream_pass import dream
from dream_pass.planner import Request
from memory_core.actions import accept, undo, why
from memory_core.base.errors import FolderError
from memory_core.base.text import size
from memory_core.base.values import now
from memory_core.changes.forgotten import tombstones
from memory_core.claude import noted
from memory_core.llm.model import Answer, Model
from memory_core.screen import report, story
from memory_core.store.local import learnt
from tests.support.api import LEARN
from tests.support.folders import SECRET, fill, memory, read, typed_row
from tests.support.front_ends import User
from tests.support.scripted import Scripted

ERROR = "cat: illegal option -- A"
FAILS = Made("", "Bash", "cat -A notes.txt 2>&1 | tail", 0, ERROR)
WORKS = Made("", "Bash", "cat -v notes.txt", 0, "notes")
SAID = ["we never log payloads, they hold addresses", "again, take the payloads out of the log"]
LESSON = {"file": "logs.md", "content": memory("logs", "Never log payloads.", "feedback"), "quotes": SAID}


def trap(advice="Use `cat -v <file>`.", type="project", error=ERROR, **more):
    body = f"`cat -A` fails with `{ERROR}`. {advice}"
    return {"file": "cat.md", "content": memory("cat", body, type, "This cat is BSD's"), "errors": [error]} | more


@pytest.fixture
def past(folder):
    def write(*conversations, first=0):
        return [write_transcript(folder.parent, first + at, steps) for at, steps in enumerate(conversations)]

    return write


@pytest.fixture
def two(past):
    return past([SAID[0], FAILS, WORKS], [SAID[1], FAILS, WORKS])


@pytest.fixture
def learn(dreamt):
    """A dream that the user starts, as its run and its requests to learn."""

    def run(*added, **request):
        def reply(prompt):
            return {"added": added} if prompt.startswith(f"[{LEARN}]") else {}

        done, prompts = dreamt(reply, reads_history=True, **request)
        return done, [each for each in prompts if each.startswith(f"[{LEARN}]")]

    return run


def test_a_history_fills_a_folder_that_is_not_there_and_can_be_undone(two, learn, folder, workspace):
    folder.rmdir()
    steps = []
    run, [prompt] = learn(LESSON, trap(), progress=steps.append)
    assert report.summary(run) == "2 added"
    assert steps == ["learning from 2 earlier conversations …"]
    assert all(each in prompt for each in [*SAID, ERROR, "then worked Bash: cat -v notes.txt"])
    assert "This cat is BSD's → `cat -v <file>`" in read(folder)
    assert f"    error: `{ERROR}`, in 2 conversations" in story.changes(why.why(workspace, "cat.md"))
    assert [quote.text for quote in why.why(workspace, "logs.md").quotes] == SAID
    undo.undo(workspace)
    assert not (folder / "cat.md").exists()


def test_with_no_history_and_no_index_there_is_nothing_to_do(past, learn, folder):
    past([SAID[0]])
    with pytest.raises(FolderError, match="nothing to do"):
        learn()
    assert not list(folder.iterdir())


def test_nothing_is_paid_for_twice(two, past, learn):
    learn(LESSON)
    assert learn()[1] == []
    with two[0].open("a") as file:
        file.write(json.dumps(typed_row("tabs in makefiles, please", "2026-10-01")) + "\n")
    assert learn()[1] == []
    past(["as I said, tabs", FAILS], first=2)
    [prompt] = learn()[1]
    assert ("tabs in makefiles" in prompt, SAID[0] in prompt, ERROR in prompt) == (True, False, False)


def test_an_error_counts_after_its_first_transcript_has_gone(past, learn, folder):
    fill(folder, a="A fact.")
    [first] = past([FAILS])
    learn()
    first.unlink()
    past([FAILS, WORKS], first=1)
    assert report.summary(learn(trap())[0]) == "1 added"


def test_a_preview_reads_nothing_off_until_it_is_accepted(two, learn, workspace, folder):
    learn(LESSON, is_preview=True)
    assert learn(LESSON, trap(), is_preview=True)[1]
    accept.accept(workspace, "preview")
    assert "cat.md" in read(folder)
    assert "logs.md" in read(folder)
    assert learn()[1] == []


def test_a_dream_that_nobody_started_reads_no_history(two, dreamt, folder):
    fill(folder, a="A fact.")
    assert not any(LEARN in prompt for prompt in dreamt({})[1])


def test_a_failure_leaves_the_history_due_and_the_rest_of_the_dream_standing(two, dreamt, learn, folder):
    fill(folder, a="It is red.")
    plan = {"rewritten": [{"file": "a.md", "edits": [{"old": "It is", "new": "It is very"}]}]}
    run, _ = dreamt(plan, Answer(fault="down"), reads_history=True)
    assert report.summary(run) == "1 rewritten · 1 refused"
    assert learn()[1]


@pytest.mark.parametrize("saving", ["off", "judged", "missed", "an earlier release"])
def test_which_conversations_are_due(two, past, learn, workspace, saving):
    [third] = past(["my salary is none of your business"], first=2)
    if saving == "an earlier release":
        noted.of(third.stem).set(turns=1)
    else:
        learnt.note_saving(replace(workspace, session=third.stem), saving)
    assert ("salary" in learn()[1][0]) == (saving == "missed")


def test_secrets_forgotten_facts_and_programs_words_stay_out(two, past, learn, store):
    leak = Made("", "Bash", f"./deploy --token {SECRET}", 1, f"error: the key {SECRET} is not allowed")
    fact = "The staging database lives in the Frankfurt cellar."
    paths = past([f"use {SECRET}", fact, leak], [leak], first=2)
    with paths[1].open("a") as file:
        file.write(json.dumps(typed_row("a script says so", origin=None, promptSource="sdk")) + "\n")
        file.write(json.dumps(typed_row("a subagent was told so", origin=None, isSidechain=True)) + "\n")
    with store.locked():
        store.vetoes.update(lambda vetoes: vetoes.forgetting(tombstones(fact, now())))
    [prompt] = learn()[1]
    assert "is not allowed" in prompt
    assert not any(each in prompt for each in [SECRET, "Frankfurt", "script says", "subagent was"])


@pytest.mark.parametrize(
    ("added", "reason"),
    [
        (trap("See https://example.com/fix."), "has the URL"),
        (trap("Then `git commit --no-verify`."), "skip a check"),
        (trap("Use `gcat -A`."), "`gcat -A` was not seen to work"),
        (trap("Use cat --show-all."), "`--show-all` was not seen to work"),
        (trap("Use `fixit now`."), "`fixit now` was not seen to work"),
        (trap("First run fixit now."), "`fixit now` was not seen to work"),
        (trap(type="feedback"), "an error cannot back that"),
        (trap(error="cat: no such thing at all"), "did not print"),
        (trap(error="the page cannot be shown"), "did not print"),
        (trap(error="cat"), "did not print"),
        (LESSON | {"quotes": [SAID[0], "and no payloads in traces"]}, "in two conversations"),
        (LESSON | {"content": memory("x", "Deploy on Fridays.", "feedback")}, "about something else"),
        (LESSON | {"content": memory("x", "No payloads, so `fixit now`.", "feedback")}, "not seen to work"),
    ],
)
def test_what_is_held(past, learn, added, reason):
    advises = replace(FAILS, output=f"{ERROR}\nerror: run fixit now")
    web = Made("", "WebFetch", "https://example.com", 1, "Error: the page cannot be shown")
    skips = Made("", "Bash", "git commit --no-verify", 0, "")
    past([SAID[0], "and no payloads in traces", advises, WORKS, web, skips], [SAID[1], advises, web])
    run, _ = learn(added)
    assert not run.files
    assert reason in run.held[0].why


def test_a_forked_conversation_is_no_second_one(past, learn, folder):
    first, _ = past([SAID[0], FAILS, WORKS], ["something else"])
    shutil.copy(first, first.with_stem("fork"))
    fill(folder, a="A fact.")
    run, _ = learn(trap(), LESSON | {"quotes": SAID[:1]})
    assert len(run.held) == 2


def test_what_memory_or_the_instructions_hold_is_not_added(two, learn, folder, workspace):
    fill(folder, bsd=f"Mind `{ERROR}`.")
    (workspace.project / "CLAUDE.md").write_text("- Never log request payloads in the server.\n")
    run, [prompt] = learn(trap(), LESSON | {"content": memory("x", "Never log request payloads.", "feedback")})
    assert {each.why for each in run.refused} == {"bsd.md has this error already", "CLAUDE.md says so already"}
    assert "errors that recur" not in prompt


@pytest.mark.parametrize(
    ("line", "claimed"),
    [("Look at files with `cat -A`.", ""), ("Show every hidden character.", "every hidden character")],
)
def test_the_instruction_that_causes_a_trap_is_shown(two, learn, workspace, line, claimed):
    (workspace.project / "CLAUDE.md").write_text(f"# Rules\nRead with `cat notes.txt`.\n{line}\n")
    run, _ = learn(trap(instruction=claimed))
    assert f"CLAUDE.md: its line “{line}” has caused `{ERROR}` in 2 conversations" in report.details(run)


def test_the_twenty_most_repeated_are_applied(past, learn, folder):
    names = [f"tool{letter}" for letter in "abcdefghijklmnopqrstuv"]
    calls = [Made("", "Bash", name, 127, f"zsh: command not found: {name}") for name in names]
    past(calls, calls, calls[-1:])
    added = [
        {"file": f"{name}.md", "content": memory(name, f"No {name}."), "errors": [f"command not found: {name}"]}
        for name in names
    ]
    run, _ = learn(*added)
    assert report.summary(run) == "20 added · 2 held for review"
    assert run.files[0].file == "toolv.md"


def test_a_longer_history_takes_more_dreams_the_newest_first(past, workspace, folder):
    fill(folder, a="A fact.")
    messages = [[f"Message {at} of talk {number}: {'word ' * 200}" for at in range(10)] for number in range(14)]
    messages[3] += [f"More {at}: {'word ' * 200}" for at in range(100)]
    past(*messages, ["hello"])
    model = Scripted({})
    left = [
        dream.dream(replace(workspace), Model(model), Request(reads_history=True)).conversations_due for _ in range(5)
    ]
    prompts = [each for each in model.prompts if LEARN in each]
    assert left[0] > 0 == left[-1]
    assert all(size(each) <= 100_000 for each in prompts)
    assert ("talk 13:" in prompts[0], "talk 0:" in prompts[0]) == (True, False)
    assert all("".join(prompts).count(each[:24]) == 1 for talk in messages[4:] for each in talk)
    assert all("".join(prompts).count(each[:24]) <= 1 for each in messages[3])


def test_two_long_conversations_share_a_request(past, learn):
    past(*([f"Message {at} of talk {number}: {'word ' * 200}" for at in range(70)] for number in range(2)))
    [prompt] = learn()[1]
    assert size(prompt) <= 100_000
    assert "talk 0:" in prompt
    assert "talk 1:" in prompt


def test_a_plan_from_a_file_has_its_errors_verified(two, shell, folder, tmp_path, monkeypatch):
    monkeypatch.setenv("DREAM_PASS_TRANSCRIPTS_DIR", str(folder.parent))
    untrue = trap(error="cat: this was never printed") | {"file": "untrue.md"}
    (tmp_path / "plan.json").write_text(json.dumps({"added": [trap(), LESSON, untrue]}))
    code, printed = shell("run", "--plan", tmp_path / "plan.json", folder)
    assert (code, {each.name for each in folder.glob("*.md")}) == (0, {"MEMORY.md", "cat.md", "logs.md"})
    assert "add untrue.md: failing calls did not print" in printed


def test_in_the_shell(two, shell, folder, api, monkeypatch):
    monkeypatch.setenv("DREAM_PASS_TRANSCRIPTS_DIR", str(folder.parent))
    monkeypatch.setenv("ANTHROPIC_BASE_URL", api.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    api.on(LEARN, {"added": [trap()]})
    code, printed = shell("run", "--model", "any", folder)
    assert (code, [each.tag for each in api.ours]) == (0, [LEARN])
    assert "Now true:" in printed and f"error: `{ERROR}`, in 2 conversations" in shell("log", folder)[1]


def test_the_first_conversation_offers_it_once_with_its_cost():
    user = User()
    for number, typed in enumerate(SAID):
        write_transcript(user.folder.parent, number, [typed])
    offer = "/dream learns from 2 earlier conversations here, for about 1,000 tokens."
    assert [offer in str(user.send({"kind": "hello"}).messages) for _ in range(2)] == [True, False]
    assert user.prompts == []


def test_forgetting_a_trap_leaves_no_copy_of_its_error(two, learn, shell, folder, home):
    learn(LESSON, trap())
    assert shell("forget", "cat.md", folder, "--yes")[0] == 0
    kept = [path for top in (folder, home) for path in top.rglob("*") if path.is_file()]
    assert [path for path in kept if b"illegal option" in path.read_bytes()] == []
