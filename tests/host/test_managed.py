"""Machines that an organisation manages: few models, gateways, hooks that block, remote sessions."""

import json

from tests.support.api import JUDGE, MAIN, PLAN, WRITER, Status
from tests.support.folders import contents, fill, memory

WAIT = {"MEMORY_FORK_WAIT": "1"}
REMINDER = "[memory-fork] is saving this turn."
RELEASE = "save memory by yourself from now on"
PORT = {"write": [{"name": "port.md", "content": memory("port", "Staging is on port 8443.")}]}


def test_without_haiku_among_the_available_models_another_judges(host, api):
    host.settings(availableModels=["opus"])
    api.on(JUDGE, "UPDATE: the port")
    api.on(WRITER, PORT)
    host.say("Staging is on port 8443.", **WAIT)
    assert "opus" in api.seen(JUDGE)[-1].model and (host.memory / "port.md").exists()


def test_when_a_gateway_has_no_haiku_another_judges(host, api):
    api.on(JUDGE, lambda request: Status(404) if "haiku" in request.model else "UPDATE: the port")
    api.on(WRITER, PORT)
    host.say("Staging is on port 8443.", **WAIT)
    assert (host.memory / "port.md").exists()


def test_when_the_fork_fails_the_writer_is_asked_without_one(host, api):
    api.on(WRITER, lambda request: Status(400) if request.is_fork else PORT)
    host.say("Remember this: staging is on port 8443.", **WAIT)
    assert (host.memory / "port.md").exists()


def test_when_no_model_answers_claude_saves_and_doctor_agrees(host, api):
    api.on(JUDGE, Status(400))
    talk = host.conversation(**WAIT)
    for text in ("One.", "Two.", "Three."):
        talk.say(text)
    assert RELEASE in api.seen(MAIN)[-1].everything
    assert "Claude saves memory by itself" in talk.say("/dream doctor")


def test_a_waiting_run_reports_a_failed_save_on_standard_error(host, api):
    api.on(WRITER, Status(400))
    done = host.say("Remember this: staging is on port 8443.", **WAIT)
    assert done.stdout == "Done.\n" and "dream-pass" in done.stderr and "400" in done.stderr


def test_the_limit_on_output_holds(host, api):
    fill(host.memory, a="Alpha.", b="Beta.")
    host.say("/dream", CLAUDE_CODE_MAX_OUTPUT_TOKENS="8192")
    assert 6000 < api.seen(PLAN)[0].body["max_tokens"] <= 8192


def test_a_prompt_that_another_hook_blocks_reaches_no_model_and_no_file_of_ours(host, api):
    blocker = 'case "$(cat)" in *Bluebird*) echo "Not here." >&2; exit 2;; esac'
    host.settings(hooks={"UserPromptSubmit": [{"hooks": [{"type": "command", "command": blocker}]}]})
    talk = host.conversation(**WAIT)
    talk.say("Remember this: the merger is called Bluebird.")
    talk.say("Then something else.")
    talk.say("/dream")
    talk.end()

    assert api.seen(JUDGE) and not any("Bluebird" in request.everything for request in api.requests)
    ours = [path for path in host.find("*") if path.is_file() and ("dream-" in str(path) or "memory" in path.parts)]
    assert ours and not any(b"Bluebird" in path.read_bytes() for path in ours)


def test_in_a_remote_session_we_save_no_more_than_the_host_does(host, api):
    api.on(WRITER, PORT)
    host.say("Remember this: staging is on port 8443.", CLAUDE_CODE_REMOTE="1", **WAIT)
    assert api.ours == [] and contents(host.memory) == {}


def test_once_the_plugin_is_gone_nothing_holds_claude_back(host, api):
    host.say("One.", **WAIT)
    host.plugin = None
    host.say("Two.", "--continue")
    before, _, since = api.seen(MAIN)[-1].everything.rpartition("Done.")
    assert REMINDER in before and REMINDER not in since


def test_a_nightly_script_teaches_no_preference(host, api):
    said = "Always answer in JSON."
    preference = {"name": "json.md", "content": memory("json", said, "feedback"), "quote": said}
    api.on(JUDGE, "UPDATE: JSON, and the port")
    api.on(WRITER, {"write": [preference, *PORT["write"]]})
    talk = host.conversation()
    talk.say(f"{said} Summarise the log.")
    talk.wait_for_log("Remembered")
    assert (host.memory / "port.md").exists() and not (host.memory / "json.md").exists()
    assert said not in json.dumps(host.shell("log", "--json").stdout)
