"""Learning from mistakes in the real Claude Code, whose own results and transcripts are the input."""

from memory_core.actions.showing import MARK
from tests.support.api import JUDGE, LEARN, MAIN, WRITER, Tool
from tests.support.folders import memory, read

ERROR = "unrecognized option '--bogus'"
FAILS, WORKS = Tool("Bash", {"command": "ls --bogus 2>&1 | cat"}), Tool("Bash", {"command": "ls -1"})
TRAP = memory("ls", f"`ls --bogus` prints `{ERROR}`. Use `ls -1`.")
ALLOWED = ("--permission-mode", "default", "--allowedTools", "Bash,Skill")


def test_an_error_in_two_conversations_is_saved_and_comes_with_the_third(host, api):
    api.on(WRITER, {"write": [{"name": "ls.md", "content": TRAP}]})
    for writers in (0, 1):
        api.on(MAIN, FAILS, WORKS, "Done.")
        host.say("List the files.", *ALLOWED, MEMORY_FORK_WAIT="1")
        assert ERROR in api.seen(JUDGE)[-1].prompt
        assert len(api.seen(WRITER)) == writers
    assert "`ls -1`" in read(host.memory)

    (host.memory / "skill.md").write_text(memory("skill", "`Unknown skill: tidy` means that there is none."))
    api.on(MAIN, WORKS, Tool("Bash", {"command": "ls --bogus"}), FAILS, Tool("Skill", {"skill": "tidy"}), "Done.")
    host.say("List the files.", *ALLOWED)
    assert [each.everything.count(MARK) for each in api.seen(MAIN)[-5:]] == [0, 0, 1, 1, 2]


def test_dream_learns_from_conversations_before_the_plugin_and_not_from_those_with_saving_off(host, api):
    plugin, host.plugin = host.plugin, None
    for _ in range(2):
        api.on(MAIN, FAILS, WORKS, "Done.")
        host.say("List the files.", *ALLOWED)
    host.plugin = plugin
    api.on(MAIN, FAILS, "Done.")
    host.say("List the files.", *ALLOWED, MEMORY_FORK="0", MEMORY_FORK_WAIT="1")
    api.on(LEARN, {"added": [{"file": "ls.md", "content": TRAP, "errors": [ERROR]}]})
    assert "Dream: 1 added" in host.say("/dream").stdout
    assert "In 2 conversations" in api.seen(LEARN)[0].prompt


def test_a_dream_does_not_pay_for_the_judged_turns_of_a_conversation_that_began_before_the_plugin(host, api):
    plugin, host.plugin = host.plugin, None
    for words in ("Keep the ferry timetable in UTC.", "The lighthouse log is a CSV file."):
        host.say(words)
    host.plugin = plugin
    for resumed in host.memory.parent.glob("*.jsonl"):
        host.say("The harbour closes at six.", "--resume", resumed.stem, MEMORY_FORK_WAIT="1")
    assert ["harbour" in each.prompt for each in api.seen(JUDGE)] == [True, True]
    assert all("Claude's earlier answer" in each.prompt for each in api.seen(JUDGE))
    api.on(LEARN, {})
    host.say("/dream")
    [asked] = api.seen(LEARN)
    assert "ferry" in asked.prompt and "lighthouse" in asked.prompt and "harbour" not in asked.prompt
