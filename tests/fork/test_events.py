"""A request's way through the queue, from its prompt to memory or to review."""

import io
import json
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta

import pytest

from memory_core.base import notices
from memory_core.base.values import now
from memory_core.changes.forgotten import tombstones
from memory_core.changes.runs import Tokens
from memory_core.llm import spending
from memory_core.relay.jobs import Facts, Prompted, ToolCall
from memory_core.relay.wire import Wire
from memory_core.store.local import switch
from memory_core.store.waiting import queue
from memory_core.store.waiting.queue_file import QueueFile
from memory_fork import events
from tests.fork.turns import TABS, UPDATE, turn, writing
from tests.support.folders import contents, fill, memory, read

REQUEST = f"Remember this: {TABS}"


class Relay(Wire):
    """A conversation, whose models answer from a script. A number is an error's status."""

    def __init__(self, workspace, *replies, session=None, **facts):
        super().__init__(io.BytesIO(), io.BytesIO())
        self.workspace = replace(workspace, session=session or workspace.session)
        usual = {"launched_in": workspace.project, "version": "9", "is_interactive": True, "is_told": True}
        self.facts = Facts(session=self.workspace.session, **usual | facts)
        self.replies = list(replies)
        self.prompts = []
        self.heard = []

    def send(self, *messages):
        self.heard += messages

    def ask(self, request):
        self.prompts.append("".join(part.text for part in request.parts))
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        reply = reply(self.prompts[-1]) if callable(reply) else reply
        if isinstance(reply, int):
            return json.dumps({"isAnswered": False, "reason": "api-error", "status": reply})
        text = reply if isinstance(reply, str) else json.dumps(reply)
        return json.dumps({"isAnswered": True, "text": text, "usage": {"input_tokens": 1}})

    def start(self):
        return events.at_start(self.workspace, self.facts, self)

    def prompt(self, typed):
        events.at_prompt(self.workspace, self.facts, Prompted(kind="prompted", id="p1", at=now(), typed=typed))

    def say(self, typed, **how):
        ended = turn(typed, **how)
        events.at_turn_end(self.workspace, self.facts, ended)
        return events.after_turn(self.workspace, self.facts, self, ended)

    def shown(self, type):
        return " ".join(each.model_dump_json() for each in self.heard if each.type == type)


@pytest.fixture
def quits(monkeypatch):
    """Until it is called, jobs belong to a Claude Code that is gone by then."""
    gone = subprocess.Popen([sys.executable, "-c", ""])
    gone.wait()
    monkeypatch.setenv("CLAUDE_PID", str(gone.pid))
    return lambda: monkeypatch.setenv("CLAUDE_PID", str(os.getpid()))


def waiting(store):
    return [item.subject.words for item in store.inbox.load().items]


def test_a_request_whose_turn_never_ends_is_saved_at_the_next_start(workspace, folder, quits):
    Relay(workspace).prompt(REQUEST)
    quits()
    later = Relay(workspace, writing(), session="later")
    assert later.start() is None and "tabs.md" in read(folder) and queue.queued(folder) == []
    assert "Remembered: About tabs" in later.shown("band")


def test_a_turn_whose_job_is_cancelled_at_once_is_saved_at_the_next_start(workspace, folder, quits):
    first = Relay(workspace)
    events.at_turn_end(first.workspace, first.facts, turn(TABS))
    quits()
    Relay(workspace, UPDATE, writing(), session="later").start()
    assert "tabs.md" in read(folder)


def test_a_running_turn_is_left_to_its_conversation_and_saved_once(workspace, folder):
    first, other = Relay(workspace, writing()), Relay(workspace, {}, session="other")
    first.prompt(REQUEST)
    other.start()
    first.say(REQUEST, prompt_ids=("p1",))
    first.prompt(REQUEST)  # Its job can come after its turn's.
    assert (len(first.prompts), other.prompts, queue.queued(folder)) == (1, [], [])


def test_a_programs_request_is_judged_and_not_queued_early(workspace, folder):
    script = Relay(workspace, "SKIP", is_interactive=False, is_told=False)
    script.prompt(REQUEST)
    assert queue.queued(folder) == []
    script.say(REQUEST)
    assert [prompt[:19] for prompt in script.prompts] == ["[memory-fork:judge]"]


def test_a_turn_in_which_claude_wrote_is_judged_only_if_claude_was_held_back(workspace, folder):
    calls = [ToolCall(tool="Bash", command=f"echo TZ=UTC >> {folder}/a.md")]
    free, held = Relay(workspace, "SKIP", is_told=False), Relay(workspace, "SKIP")
    free.say("Go.", calls=calls)
    held.say("Go.", calls=calls)
    assert free.prompts == [] and "TZ=UTC" in held.prompts[0].partition("already written")[2]


def test_three_conversations_each_land_four_edits_of_one_memory(workspace, folder):
    fill(folder, list="The shopping list:\nEND")

    def adding(prompt):
        item = re.search(r"list needs (item\d+)", prompt)[1]
        time.sleep(0.02)
        return {"write": [{"name": "list.md", "edits": [{"old": "END", "new": f"{item}\nEND"}]}]}

    def converse(number):
        relay = Relay(workspace, adding, session=f"s{number}")
        for request in range(4):
            relay.say(f"Remember this: the shopping list needs item{number}{request}")

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(converse, range(3)))
    assert len(set(re.findall(r"item\d+", read(folder, "list.md")))) == 12


def test_an_overload_uses_up_no_try_and_is_waited_for(workspace, folder):
    relay = Relay(workspace, 529, writing(), "SKIP")
    assert "529" in relay.say(REQUEST)
    for _ in range(4):
        relay.say("Go on.")
    assert len(relay.prompts) == 1 and queue.queued(folder)[0].attempts == 0
    spending.ledger().set(resume_at=now() + timedelta(seconds=0.5))
    assert events.after_the_wait(relay.workspace, relay.facts, relay)
    assert "tabs.md" in read(folder) and queue.queued(folder) == []


def test_a_request_that_fails_three_times_waits_in_review(workspace, folder, store):
    relay = Relay(workspace, 400)
    relay.say(REQUEST)
    assert "api error 400" in relay.shown("failed") and queue.queued(folder)[0].attempts == 1
    relay.start(), relay.start()
    assert waiting(store) == [REQUEST] and queue.queued(folder) == []
    assert "waits in review" in relay.shown("failed") and "400" in queue.why_failing(folder)

    relay.replies = [writing()]
    relay.say(REQUEST)
    assert queue.why_failing(folder) is None


def test_an_ordinary_turn_is_tried_with_later_ones_and_then_given_up(workspace, store):
    relay = Relay(workspace, 400, 400, 400, "SKIP")
    for typed in ("First thing.", "Second thing.", "Third thing.", "Fourth thing."):
        relay.say(typed)
    assert ["First thing." in prompt for prompt in relay.prompts] == [True, True, True, False]
    assert "gave up on 1 turn after 3 tries" in relay.shown("band") and waiting(store) == []


def test_a_request_whose_every_try_is_killed_waits_in_review(workspace, store):
    def killed(_):
        raise KeyboardInterrupt

    relay = Relay(workspace, killed)
    for step in (lambda: relay.say(REQUEST), relay.start, relay.start):
        with pytest.raises(KeyboardInterrupt):
            step()
    relay.start()
    assert waiting(store) == [REQUEST] and len(relay.prompts) == 3


def test_a_turn_is_seen_through_though_another_conversation_reached_the_cap(workspace, folder):
    spending.record(Tokens(input=workspace.options.daily_tokens), is_throttled=False)
    Relay(workspace, "REMEMBER: tabs", writing()).say(f"Don't forget, {TABS}")
    released = Relay(workspace, "SKIP", is_told=False)
    released.say("Go on.")
    assert "tabs.md" in read(folder) and released.prompts == []


def test_nothing_is_saved_at_the_start_while_saving_is_off_or_denied(workspace, folder, quits):
    Relay(workspace).prompt(REQUEST)
    quits()
    Relay(workspace, writing(), session="later", is_writing_denied=True).start()
    switch.of(folder).set(is_on=False)
    Relay(workspace, writing(), session="later", is_told=False).start()
    assert contents(folder) == {} and len(queue.queued(folder)) == 1


@pytest.mark.parametrize("is_quoted", [True, False])
@pytest.mark.parametrize("is_whole", [True, False])
def test_a_late_retry_does_not_overwrite_what_was_said_after_it(workspace, folder, store, is_quoted, is_whole):
    def hosting(name):
        quote = f"we run on {name}" if is_quoted else ""
        return {"write": [{"name": "hosting.md", "content": memory("hosting", f"We run on {name}."), "quote": quote}]}

    first = Relay(workspace, 400)
    first.say("Remember this: we run on Render")
    Relay(workspace, hosting("Railway"), session="other").say("Remember this: we run on Railway")
    edit = {"write": [{"name": "hosting.md", "edits": [{"old": "Railway", "new": "Render"}]}]}
    first.replies = [hosting("Render") if is_whole else edit]
    first.start()
    assert "Railway" in read(folder, "hosting.md") and "Render" not in read(folder, "hosting.md")
    assert waiting(store) == ["Remember this: we run on Render"]
    assert ("has said this since" in first.prompts[-1]) == is_quoted


def test_a_correction_of_the_turn_before_is_not_taken_for_a_late_save(workspace, folder):
    def hosting(name):
        return {"write": [{"name": "hosting.md", "content": memory("hosting", f"We run on {name}.")}]}

    relay = Relay(workspace, hosting("Render"), hosting("Railway"))
    events.at_turn_end(relay.workspace, relay.facts, turn("Remember this: we run on Render"))
    relay.say("Remember this: we run on Railway")
    assert "Railway" in read(folder, "hosting.md")


def test_two_turns_that_were_left_behind_land_in_order(workspace, folder, quits):
    def hosting(name):
        return {"write": [{"name": "hosting.md", "content": memory("hosting", f"We run on {name}.")}]}

    relay = Relay(workspace)
    for name in ("Render", "Railway"):
        events.at_turn_end(relay.workspace, relay.facts, turn(f"Remember this: we run on {name}"))
    quits()
    Relay(workspace, hosting("Render"), hosting("Railway"), session="later").start()
    assert "Railway" in read(folder, "hosting.md")


@pytest.mark.parametrize(
    ("damage", "is_saved", "in_review"),
    [
        (lambda data: data + b"\0\0", True, []),
        (lambda data: data[: data.index(b'"answer"')], False, [REQUEST]),
        (lambda data: b"", False, []),
        (lambda data: b"\xff{[", False, []),
    ],
)
def test_a_damaged_queue_gives_up_what_can_be_read_and_blocks_nothing(
    workspace, folder, store, damage, is_saved, in_review
):
    relay = Relay(workspace, lambda data: writing(name="new.md" if "the new" in data else "tabs.md", type="project"))
    events.at_turn_end(relay.workspace, relay.facts, turn(REQUEST))
    path = QueueFile(folder).path
    path.write_bytes(damage(path.read_bytes()))
    relay.say("Remember this: the new one")
    assert (folder / "new.md").exists() and (folder / "tabs.md").exists() == is_saved and waiting(store) == in_review
    assert "queue.json was damaged" in "".join(notices.take()) and queue.queued(folder) == []


def test_what_is_forgotten_leaves_the_queue(workspace, folder):
    Relay(workspace, 400).say("Remember this: the launch moves to March. The office closes at six.")
    queue.scrub(folder, tombstones("The launch moves to March.", now()))
    assert [each.typed for each in queue.queued(folder)] == ["The office closes at six."]
