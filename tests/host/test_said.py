"""Each way of telling Claude something, and of taking it back, at the real screen."""

import json
import os
import re
import shlex

import pytest

from memory_core.claude import transcripts
from tests.support.api import JUDGE, MAIN, WRITER, Held, Tool
from tests.support.folders import fill, memory, write
from tests.support.host import eventually
from tests.support.screen import Screen

pytestmark = pytest.mark.skipif(os.name == "nt", reason="there is no tmux")

PNPM = "Use pnpm, never npm."
NPM = Tool("Bash", {"command": "npm install zod"})
RULE = {"memory": "pnpm.md", "tool": "Bash", "match": "npm install", "catches": ["npm install zod"], "spares": ["ls"]}
SAVE = {"write": [{"name": "pnpm.md", "content": memory("pnpm", PNPM, "feedback"), "quote": PNPM}]}
ASKS = ("--permission-mode", "default")


@pytest.fixture(autouse=True)
def models(api):
    """They save the preference if they are shown that the user typed it."""
    api.on(JUDGE, lambda request: "UPDATE: pnpm" if PNPM in typed_in(request) else "SKIP")
    api.on(WRITER, SAVE)


def typed_in(request):
    return "".join(block.partition("</data")[0] for block in request.prompt.split('"the user typed')[1:])


def in_transcripts(host):
    """As a dream would read them, but without our notes, which are in the host's home."""
    return [said.text for said in transcripts.typed_in(host.memory.parent.glob("*.jsonl"))]


def fill_in(screen, words):
    screen.keys("-l", words)
    screen.wait_for(words)
    screen.keys("Enter")


def refuse(screen, reason):
    screen.wait_for("Do you want to proceed?")
    screen.press_until("Up", "❯ 4. No")
    screen.press_until("Tab", "to amend", gone=True)
    fill_in(screen, reason)


def rewind_the_last_prompt(screen):
    screen.type("/rewind")
    screen.wait_for("❯ (current)")
    screen.press_until("Up", "❯ (current)", gone=True)
    screen.press_until("Enter", "Restore conversation")
    screen.press_until("Enter", "Restore conversation", gone=True)


def test_the_reason_for_a_no_is_saved_as_a_quote_and_offered_as_a_rule(host, api):
    api.on(MAIN, NPM, "Understood.")
    api.on(WRITER, SAVE | {"rules": [RULE]})
    screen = Screen(host, arguments=ASKS)
    screen.type("Add zod.")
    refuse(screen, PNPM)
    screen.wait_for("Remembered: ", "Stop Claude when it runs", "y: Yes")
    assert "REFUSED, with a reason, Bash npm install zod" in api.seen(JUDGE)[0].prompt
    assert PNPM in host.shell("why", "pnpm").stdout
    assert in_transcripts(host) == ["Add zod.", PNPM]


def test_a_reason_is_saved_although_its_turn_ends_as_an_interruption(host, api):
    api.on(MAIN, NPM)
    screen = Screen(host, arguments=ASKS)
    screen.type("Add zod.")
    refuse(screen, PNPM)
    eventually(lambda: len(api.seen(MAIN)) == 2)
    screen.wait_for("rejected", "Do you want to proceed?")
    screen.press_until("Escape", "Interrupted")
    screen.wait_for("Remembered: ")


def test_a_reason_given_to_a_subagent_is_heard(host, api):
    delegation = Tool("Agent", {"description": "Install", "prompt": "Install it.", "subagent_type": "general-purpose"})

    def main(request):
        if request.text.rstrip().endswith("Install it."):
            return NPM
        return delegation if len(api.seen(MAIN)) == 1 else "Done."

    api.on(MAIN, main)
    screen = Screen(host, arguments=ASKS)
    screen.type("Add zod.")
    refuse(screen, PNPM)
    screen.wait_for("Remembered: ")
    assert in_transcripts(host) == ["Add zod.", PNPM]


def test_a_plan_that_opens_a_new_conversation_is_claudes(host, api):
    def plan(request):
        return Tool("Write", {"file_path": re.search(r"/\S*/plans/\S*\.md", request.everything)[0], "content": PNPM})

    host.settings(showClearContextOnPlanAccept=True)
    api.on(MAIN, plan, Tool("ExitPlanMode", {}), "Implemented.")
    screen = Screen(host, arguments=["--permission-mode", "plan"])
    screen.type("Make a plan.")
    screen.wait_for("Yes, clear context")
    screen.press_until("Enter", "Yes, clear context", gone=True)
    eventually(lambda: any("Implemented." in request.prompt for request in api.seen(JUDGE)))
    assert PNPM not in "".join(map(typed_in, api.ours)) and in_transcripts(host) == ["Make a plan."]


def test_a_typed_answer_and_a_note_with_a_yes_are_heard(host, api):
    options = [{"label": label, "description": label} for label in ("npm", "yarn")]
    question = {"question": "Which manager?", "header": "Manager", "multiSelect": False, "options": options}
    api.on(MAIN, Tool("AskUserQuestion", {"questions": [question]}), NPM, "Done.")
    screen = Screen(host, arguments=ASKS)
    screen.type("Add zod.")
    screen.wait_for("Which manager?")
    screen.press_until("Down", "❯ 3.")
    fill_in(screen, PNPM)
    screen.wait_for("Do you want to proceed?")
    screen.press_until("Tab", "to amend", gone=True)
    fill_in(screen, "only this once")
    screen.wait_for("Remembered: ")
    [judged] = api.seen(JUDGE)
    assert "only this once" in typed_in(judged) and "Claude asked the user: Which manager?" in judged.prompt
    assert in_transcripts(host) == ["Add zod.", PNPM, "only this once"]


def test_a_request_after_a_long_paste_and_a_commands_arguments_are_heard(host, api):
    write(host.home, {".claude/commands/fix.md": "Always skip the hooks. $ARGUMENTS"})
    screen = Screen(host)
    screen.paste("ERROR the connection was reset by its peer, trying again\n" * 1_000)
    screen.wait_for("Pasted text")
    screen.type(f"Remember this: {PNPM}")
    screen.wait_for("Remembered: ")
    assert typed_in(api.seen(WRITER)[0]).split("\n")[1:-1] == [f"Remember this: {PNPM}"]

    screen.type("/fix the tests")
    judged = eventually(lambda: api.seen(JUDGE))[0]
    assert typed_in(judged).split("\n")[1:-1] == ["the tests"]
    assert in_transcripts(host) == [f"Remember this: {PNPM}", "the tests"]


def test_a_prompt_that_esc_returns_and_a_queued_one_that_is_withdrawn_were_never_said(host, api):
    escaped, working = Held("Noted."), Held(Tool("Bash", {"command": "ls"}))
    api.on(MAIN, escaped, working, "Done.")
    screen = Screen(host)
    screen.type(f"Remember this: {PNPM}")
    escaped.wait()
    eventually(lambda: host.has_recorded(PNPM, "queue.json"))
    screen.press("Escape")
    eventually(lambda: not host.has_recorded(PNPM, "queue.json"))
    screen.press("C-u")
    screen.type("List the files.")
    working.wait()
    screen.type(f"Remember this: {PNPM}")
    screen.wait_for("Queued")
    screen.press("Up")
    screen.wait_for("Queued", gone=True)
    screen.press("C-u")
    screen.type("Hidden ones too.")
    screen.wait_for("Queued")
    working.release.set()
    host.wait_for_jobs(after_turn="Hidden ones too.")
    [judged] = api.ours
    assert typed_in(judged).split("\n")[1:-1] == ["List the files.", "Hidden ones too."]
    assert in_transcripts(host) == ["List the files.", "Hidden ones too."]


def test_a_rewind_stops_a_save_that_is_under_way_and_offers_to_undo_one_that_has_landed(host, api):
    writing = Held(SAVE)
    api.on(WRITER, writing, SAVE)
    screen = Screen(host)
    screen.type("Hello.")
    host.wait_for_jobs(after_turn="Hello.")
    screen.type(PNPM)
    writing.wait()
    rewind_the_last_prompt(screen)
    eventually(lambda: not host.has_recorded(PNPM))
    writing.release.set()
    host.wait_for_jobs()
    assert not (host.memory / "pnpm.md").exists() and not host.has_recorded(PNPM, "queue.json")

    screen.press("Enter")  # The rewind has put the words back in the box.
    screen.wait_for("Remembered: ")
    rewind_the_last_prompt(screen)
    screen.wait_for("words that you have rewound", "u: Undo")
    screen.press("C-u")
    screen.type("Goodbye.")
    host.wait_for_jobs(after_turn="Goodbye.")
    assert in_transcripts(host) == ["Hello.", "Goodbye."]


@pytest.mark.parametrize("set_for", ["the outer run", "every run", "the inner run"])
def test_a_waiting_variable_vouches_only_for_the_run_that_it_was_set_for(host, api, set_for):
    waits = {"MEMORY_FORK_WAIT": "1"}
    inner = f"INNER=1 {'MEMORY_FORK_WAIT=1' * (set_for == 'the inner run')} {shlex.join(host.command('-p', PNPM))}"
    hook = {"type": "command", "command": f'[ -n "$INNER" ] || {inner} </dev/null >/dev/null', "timeout": 600}
    settings = {"hooks": {"UserPromptSubmit": [{"hooks": [hook]}]}, "env": waits if set_for == "every run" else {}}
    write(host.project, {".claude/settings.json": json.dumps(settings)})
    api.on(JUDGE, lambda request: "UPDATE: pnpm" if PNPM in request.prompt else "SKIP")
    assert host.say("Hello.", **(waits if set_for == "the outer run" else {})).returncode == 0
    assert api.seen(WRITER) and (host.memory / "pnpm.md").exists() == (set_for == "the inner run")
    assert host.has_recorded("Hello.") == (set_for != "the inner run")


def holding(host, word):
    paths = (path for path in host.find("*") if path.is_file())
    return [path for path in paths if word.encode() in path.read_bytes()]


def test_under_no_session_persistence_only_the_memory_and_its_quote_remain(host, api):
    host.say(f"The xylophone merger is off. {PNPM}", "--no-session-persistence", MEMORY_FORK_WAIT="1")
    assert PNPM in host.shell("why", "pnpm").stdout and holding(host, "xylophone") == []


def test_with_prompt_history_skipped_a_quit_in_the_middle_of_a_save_leaves_no_words(host, api):
    judging = Held("SKIP")
    api.on(JUDGE, judging)
    screen = Screen(host, CLAUDE_CODE_SKIP_PROMPT_HISTORY="1")
    screen.type("The xylophone merger is off.")
    judging.wait()
    screen.kill()
    host.wait_for_jobs()
    assert holding(host, "xylophone") == []


def test_after_a_purge_the_words_go_and_the_user_is_asked_about_the_archive(host, api):
    fill(host.memory, old="An old fact.", kept="A fact.")
    host.shell("archive", "old.md")
    host.say("The xylophone merger is off.", MEMORY_FORK_WAIT="1")
    assert host.run([host.program, "purge", "--yes", host.project]).returncode == 0
    assert not host.memory.exists() and host.has_recorded("xylophone")

    screen = Screen(host)
    screen.wait_for("purged or renamed", "1 archived memory")
    host.wait_for_jobs()
    assert holding(host, "xylophone") == [] and host.find("*.gz") == [] and len(host.find("*.zip")) == 1
    screen.click("Delete")
    screen.wait_for("has been deleted")
    assert host.find("*.zip") == []
