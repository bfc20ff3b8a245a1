"""What a dream shows the model, and what it makes of the reply."""

import os
import shutil
import time
from dataclasses import replace
from datetime import timedelta

import pytest

from benchmarks.generate import generate
from dream_pass import dream, triggers
from dream_pass.planner import Request
from memory_core.base import limits
from memory_core.base.errors import FolderError
from memory_core.base.values import now
from memory_core.changes.runs import Tokens
from memory_core.claude import auto_dream
from memory_core.claude.options import Options
from memory_core.claude.quotes import Said
from memory_core.llm import spending
from memory_core.llm.model import Answer, Model
from memory_core.relay.jobs import Utterance
from memory_core.store import undo
from tests.support.folders import LIVED_IN, SECRET, backups, exactly, fill, memory, read, transcript, typed_row, write
from tests.support.scripted import Scripted

REMOVE_B = {"removed": [{"file": "b.md"}]}


@pytest.fixture
def dreamt(workspace):
    def run(*replies, **request):
        model = Scripted(*replies)
        return dream.dream(replace(workspace), Model(model), Request(**request)).run, model.prompts

    return run


@pytest.fixture
def two(folder):
    return fill(folder, a="Alpha, port 8443.", b="Beta, port 9090.")


def merge(body):
    return {"merged": [{"into": "a.md", "from": ["b.md"], "content": memory("a", body)}]}


def test_a_merge_that_loses_a_literal_gets_one_chance(two, dreamt):
    run, prompts = dreamt(merge("8443"), merge("8443 and 9090"))
    assert "the merge loses 9090" in prompts[1] and prompts[1].startswith(prompts[0])
    assert (run.status, run.held, run.tokens) == ("applied", (), Tokens(input=200, output=20, cache_read=14))


@pytest.mark.parametrize("second", [merge("8443"), "Sorry.", Answer(fault="down")])
def test_and_is_held_if_that_fails(two, dreamt, second):
    run, prompts = dreamt(merge("8443"), second)
    assert (len(prompts), len(run.held), run.files) == (2, 1, ())


def test_a_wrong_shape_gets_one_chance(two, dreamt):
    assert "wrong shape" in dreamt({"removed": ["b.md"]})[0].note
    assert dreamt({"removed": ["b.md"]}, REMOVE_B)[0].status == "applied"


@pytest.mark.parametrize(
    "frame", ["I cannot help with this:\n\n{prompt}", "Error. It asked for\n```json\n{example}\n```", "{example}"]
)
def test_a_reply_that_quotes_our_prompt_is_a_failure(folder, dreamt, frame):
    before = exactly(fill(folder, **{"example-e": "A real memory with the example's name."}))

    def echo(prompt):
        return frame.format(prompt=prompt, example=prompt.partition("```json\n")[2].partition("\n```")[0])

    run, _ = dreamt(echo)
    assert (run.status, run.note, exactly(folder)) == ("failed", "fork did not answer with JSON", before)


def test_evidence_is_the_origins_of_look_alikes_and_the_last_five_conversations(folder, dreamt):
    rule = "Сквош коммитов обязателен перед слиянием ветки."
    fill(
        folder,
        a=memory("a", rule, originSessionId="old-a"),
        b=memory("b", rule + " Всегда.", originSessionId="old-b"),
        c=memory("c", "Other.", originSessionId="old-c"),
    )
    for age, (session, text) in enumerate(
        [
            *((f"recent-{n}", f"Lately {n} {SECRET}") for n in range(6)),
            ("old-a", "делай сквош коммитов"),
            ("old-b", "сквош перед слиянием"),
            ("old-c", "Other things"),
        ]
    ):
        answer = {"type": "assistant", "message": {"content": [{"type": "text", "text": "Claude's words"}]}}
        os.utime(transcript(folder.parent, session, text, answer), (0, 1e9 - age))

    [prompt] = dreamt({})[1]

    assert all(text in prompt for text in ["делай сквош коммитов", "сквош перед слиянием", "Lately 0", "Lately 4"])
    assert not any(text in prompt for text in ["Lately 5", "Other things", "Claude's words", SECRET])


def test_a_forgotten_fact_stays_gone_until_it_is_said_again(folder, dreamt, shell):
    fact = "The staging password rotates through the Pelican vault."
    fill(folder, a="Alpha.", vault=fact)
    quotes = ["Staging rotates through the Pelican vault", "use the Pelican vault for staging"]
    transcript(folder.parent, "old", *quotes)
    shell("forget", "vault.md", folder, "--yes")
    plan = {"added": [{"file": "again.md", "content": memory("again", fact), "quotes": quotes}]}

    run, [prompt] = dreamt(plan)
    assert "Pelican" not in prompt and "forgotten" in run.refused[0].why

    tomorrow = f"{now() + timedelta(days=1):%Y-%m-%d}"
    transcript(folder.parent, "new", *(typed_row(quote, tomorrow) for quote in quotes))
    assert dreamt(plan)[0].status == "applied"


def test_an_undone_change_is_not_made_again_until_it_is_redone_or_its_file_changes(two, store, dreamt):
    dreamt(REMOVE_B)
    undo.undo(store)
    run, [prompt] = dreamt(REMOVE_B)
    assert "remove b.md" in prompt and "undid" in run.refused[0].why
    write(two, {"b.md": "Finished now.\n"})
    assert dreamt(REMOVE_B)[0].status == "applied"


def test_a_conflict_with_claude_md_is_asked_and_edits_nothing(two, workspace, store, dreamt, shell):
    write(workspace.project, {"CLAUDE.md": "Use port 1.\n"})
    plan = {
        "conflicts": [{"files": ["a.md", "CLAUDE.md"], "why": "ports differ"}],
        "rewritten": [{"file": "CLAUDE.md", "content": "x"}],
    }
    assert "Use port 1." in dreamt(plan)[1][0]
    dreamt(plan)
    assert (len(store.inbox.load().items), read(workspace.project, "CLAUDE.md")) == (1, "Use port 1.\n")
    shell("review", two, "--reject", "all")
    assert dreamt(plan)[0].held == ()


def test_a_large_folder_is_surveyed_and_only_what_is_asked_for_or_suspected_is_read(folder, dreamt):
    made = generate(folder, 60)
    one, other, sought, unasked = made.names[10:14]
    write(folder, {sought: read(folder, sought) + "We are on HEROKU.\n"})
    asked = {"groups": [[one, other, "nowhere.md"]], "search": ["Heroku"]}

    run, [survey, plan] = dreamt(asked, {"removed": [{"file": unasked}, {"file": one}]})

    assert (
        survey.startswith("[dream-pass:survey]")
        and all(name in survey for name in made.names)
        and "HEROKU" not in survey
    )
    shown = {name for name in made.names if f"memory: {name}" in plan}
    assert shown == {one, other, sought, *(name for pair in made.pairs for name in pair)}
    assert "not shown" in run.refused[0].why and not (folder / one).exists()
    assert "memory: " not in dreamt({})[1][-1].partition("```json")[2]


def test_successive_dreams_cover_a_very_large_folder_changed_memories_first(folder, dreamt, monkeypatch):
    monkeypatch.setattr("dream_pass.survey._PART_BYTES", 2_500)
    made = generate(folder, 120)

    def surveyed():
        prompts = [prompt for prompt in dreamt({})[1] if prompt.startswith("[dream-pass:survey]")]
        return {name for name in made.names if any(f"\n{name}: " in prompt for prompt in prompts)}

    first = surveyed()
    changed = min(first)
    write(folder, {changed: read(folder, changed) + "More.\n"})
    second = surveyed()
    assert first & second == {changed} and first | second | surveyed() == set(made.names)


def test_deep_reads_everything_in_bounded_requests_and_says_the_cost_first(folder, workspace):
    made = generate(folder, 120)
    write(folder, {"huge.md": "word " * 50_000})
    events = []
    model = Scripted(lambda prompt: events.append("asked") or "{}")

    run = dream.dream(workspace, Model(model), Request(is_deep=True, progress=events.append)).run

    assert events[0].startswith(f"will read 120 memories in {len(model.prompts)} requests") and "part 2 of" in events[3]
    assert all(sum(f"memory: {name}" in prompt for prompt in model.prompts) == 1 for name in made.names)
    assert set(model.askees) == {"sonnet"} and [notice.what for notice in run.refused] == ["read huge.md"]


def test_no_request_is_over_the_limit_whatever_the_folder_holds(folder, workspace):
    made = generate(folder, 80)
    write(folder, {"MEMORY.md": "".join(f"- [x]({name}) — {'汉' * 900}\n" for name in made.names[:60])})
    write(workspace.project, {"CLAUDE.md": "规则很多。\n" * 20_000})
    transcript(folder.parent, "s", *(f"always {n} " + "字" * 9_000 for n in range(40)))
    model = Scripted({"groups": [[name] for name in made.names]}, "x" * 500_000, can_fork=False)
    dream.dream(workspace, Model(model), Request(context="字" * 4_000))
    assert len(model.prompts) == 3 and max(len(prompt.encode()) for prompt in model.prompts) <= limits.REQUEST_BYTES


def test_past_the_limits_it_refuses(two, dreamt, monkeypatch):
    monkeypatch.setattr(limits, "MEMORIES", 1)
    with pytest.raises(FolderError, match="which is the limit"):
        dreamt({})


@pytest.mark.parametrize(
    ("pid", "age", "is_held"),
    [(os.getpid(), 0, True), (os.getpid(), 3700, False), (2**30, 0, False), ("", 0, False)],
    ids=range(4),
)
def test_the_built_in_dreams_lock(folder, pid, age, is_held):
    os.utime(write(folder, {".consolidate-lock": f"{pid}\n"}) / ".consolidate-lock", (0, time.time() - age))
    assert auto_dream.is_dreaming(folder) == is_held


class TestTriggers:
    @pytest.fixture
    def workspace(self, workspace):
        return replace(workspace, options=Options(everyTurns=1, dailyTokens=10_000))

    @pytest.fixture
    def turn(self, workspace):
        def run(*replies, typed="Hello.", usage=(), session=workspace.session):
            own, model = replace(workspace, session=session), Scripted(*replies or [{}])
            triggers.count_turn(own, [Said(text=typed, at=now())] if typed else [])
            triggers.after_turn(own, Model(model), Request(), usage)
            return model.askees

        return run

    def test_a_lived_in_folder_wakes_no_dream(self, folder, turn):
        before = exactly(shutil.copytree(LIVED_IN, folder, dirs_exist_ok=True))
        assert turn("**No.**") == ["haiku"]
        assert exactly(folder) == before and not (folder / ".dream-backup").exists()

    @pytest.mark.parametrize(
        "index", ["- [a](a.md)\n", "a.md b.md [c](c.md)\n", "a.md b.md " + "x" * 200, "a.md b.md\n" * 201], ids=range(4)
    )
    def test_a_finding_wakes_one_dream_and_no_second(self, two, turn, index):
        write(two, {"MEMORY.md": index})
        assert (turn(), turn("NO")) == (["fork"], ["haiku"])

    def test_a_finding_that_changes_wakes_another(self, two, turn):
        write(two, {"stray.md": "One.\n"})
        turn()
        write(two, {"stray.md": "Two.\n"})
        assert turn() == ["fork"]

    def test_the_gate_is_shown_openings_and_past_dates_until_a_dream_has_left_them(self, folder, workspace):
        fill(folder, a=f"The launch is planned for 2020-03-01. The key is {SECRET}.", b="Beta, port 9090.")

        def shown(*replies):
            model = Scripted(*replies)
            triggers.count_turn(workspace, [Said(text="Hello.", at=now())])
            triggers.after_turn(workspace, Model(model), Request(), ())
            prompt = model.prompts[0]
            assert SECRET not in prompt
            return [part in prompt for part in ("a.md: The launch is", "looks ahead to 2020-03-01", "b.md: Beta, port")]

        assert (shown("NO"), shown("YES", {}), shown("NO")) == ([True] * 3, [True] * 3, [False] * 3)
        write(folder, {"b.md": read(folder, "b.md") + "More.\n"})
        assert shown("NO") == [False, False, True]

    @pytest.mark.parametrize("reply", ["Perhaps.", Answer(fault="down")])
    def test_a_failed_gate_touches_nothing(self, two, turn, reply):
        assert turn(reply) == ["haiku"] and not (two / ".dream-backup").exists()

    def test_nothing_new_means_no_call(self, two, workspace, turn):
        assert (turn("YES", {}), turn(typed="")) == (["haiku", "fork"], [])
        for expected in (["fork"], []):
            model = Scripted({})
            triggers.at_compaction(workspace, Model(model), Request(), (), [Utterance(role="user", text="Hello.")])
            assert model.askees == expected

    def test_fourteen_conversations_falling_due_together_share_one_dream(self, two, turn):
        asked = [turn("YES", REMOVE_B, session=f"session-{number}") for number in range(14)]
        assert (asked, len(backups(two))) == ([["haiku", "fork"], *[[]] * 13], 1)

    def test_the_cap_holds_across_conversations_and_does_not_stop_a_typed_dream(self, two, turn, dreamt):
        asked = [
            turn(Answer("NO", Tokens(input=4_000, cache_read=10**6)), session=f"s{number}") for number in range(400)
        ]
        assert sum(map(len, asked)) == 3 and dreamt(REMOVE_B)[0].status == "applied"

    def test_rate_limits_and_a_spent_plan_pause_it(self, two, turn):
        assert turn(usage=[12, 95]) == []
        assert (turn(Answer(fault="429", is_throttled=True)), turn()) == (["haiku"], [])
        spending.record(Tokens(), is_throttled=True)
        assert spending.ledger().load().resume_at > now() + timedelta(seconds=100)
