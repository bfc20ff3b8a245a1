"""What a dream shows the model, and what it makes of the reply."""

import os
import shutil
import time
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

import pytest

from benchmarks.generate import generate
from dream_pass import counting, dream, triggers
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
from memory_core.rules import following, proposed
from memory_core.store.runs import undo
from tests.support.folders import LIVED_IN, SECRET, backups, exactly, fill, memory, read, transcript, typed_row, write
from tests.support.scripted import Scripted

REMOVE_B = {"removed": [{"file": "b.md"}]}


@pytest.fixture
def two(folder):
    return fill(folder, a="Alpha, port 8443.", b="Beta, port 9090.")


def merge(body):
    return {"merged": [{"into": "a.md", "from": ["b.md"], "content": memory("a", body)}]}


def test_a_merge_that_loses_a_literal_gets_one_chance(two, dreamt):
    run, prompts = dreamt(merge("8443"), merge("8443 and 9090"))
    assert "the merge loses 9090" in prompts[1]
    assert (run.status, run.held, run.tokens) == ("applied", (), Tokens(input=200, output=20, cache_read=14))


@pytest.mark.parametrize("second", [merge("8443"), "Sorry.", Answer(fault="down")])
def test_and_is_held_if_that_fails(two, dreamt, second):
    run, _ = dreamt(merge("8443"), second)
    assert (len(run.held), run.files) == (1, ())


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
    assert (run.status, run.note, exactly(folder)) == ("failed", "sonnet did not answer with JSON", before)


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


def test_a_proposed_rule_is_offered_and_not_switched_on(folder, dreamt):
    fill(folder, pnpm=memory("pnpm", "Use pnpm, never npm.", "feedback"))
    rule = {"memory": "pnpm.md", "tool": "Bash", "match": "npm install"}
    rule |= {"catches": ["npm install zod"], "spares": ["pnpm install"]}

    _, [prompt] = dreamt({"rules": [rule]})

    [offer] = following.of_memory(folder, "pnpm.md")
    assert proposed.paragraph() in prompt and not offer.is_on
    assert "a rule for pnpm.md" in dreamt({})[1][0]


def test_a_dream_that_is_not_finished_says_what_deep_would_cost(folder, api, shell, monkeypatch):
    generate(folder, 100)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", api.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "not-a-key")
    first, second = (shell("run", "--model", "some-model", folder)[1] for _ in range(2))
    assert "still unread" in first and "--deep` would read 100 memories in 2 requests, about" in first
    assert "still unread" not in second and "tokens (some-model " in second


def test_no_request_is_over_the_limit_whatever_the_folder_holds(folder, workspace):
    made = generate(folder, 80)
    write(folder, {"MEMORY.md": "".join(f"- [x]({name}) — {'汉' * 900}\n" for name in made.names[:60])})
    write(workspace.project, {"CLAUDE.md": "规则很多。\n" * 20_000})
    transcript(folder.parent, "s", *(f"always {n} " + "字" * 9_000 for n in range(40)))
    model = Scripted("x" * 500_000)
    dream.dream(workspace, Model(model), Request(context="字" * 4_000))
    assert len(model.prompts) == 2 and max(len(prompt.encode()) for prompt in model.prompts) <= limits.REQUEST_BYTES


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
            counting.count_turn(own, [Said(text=typed, at=now())] if typed else [])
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
        assert (turn(), turn("NO")) == (["sonnet"], ["haiku"])

    def test_turns_are_counted_by_folder_and_the_gate_hears_every_conversation(self, two, workspace):
        model = Scripted("NO")
        for number in range(5):
            own = replace(workspace, session=f"short-{number}", options=Options(everyTurns=3))
            counting.count_turn(own, [Said(text=f"Message {number}", at=now(), session=own.session)])
            triggers.after_turn(own, Model(model), Request(), ())
        [gate] = model.prompts
        assert [f"Message {number}" in gate for number in range(5)] == [True, True, True, False, False]

    def test_a_programs_turns_count_only_in_its_own_conversation(self, two, workspace):
        model = Scripted("NO")
        for session in ["one", "other", "another", "one"]:
            assert model.prompts == []
            own = replace(workspace, session=session, options=Options(everyTurns=2))
            counting.count_turn(own, [], is_a_persons=False)
            triggers.after_turn(own, Model(model), Request(), (), is_a_persons=False)
        assert model.askees == ["haiku"]

    @pytest.mark.parametrize("quits", [1, 2])
    def test_a_dream_that_a_quit_cut_short_is_tried_once_more(self, two, workspace, quits):
        def quit_(_):
            raise KeyboardInterrupt

        def turn(*replies):
            own, model = replace(workspace, options=Options(everyTurns=3)), Scripted(*replies)
            counting.count_turn(own, [Said(text="The beta work is over.", at=now())])
            with suppress(KeyboardInterrupt):
                triggers.after_turn(own, Model(model), Request(), ())
            return model.askees

        assert [turn("YES", quit_) for _ in range(3)] == [[], [], ["haiku", "sonnet"]]
        assert (turn(quit_ if quits == 2 else REMOVE_B), turn({})) == (["sonnet"], [])
        assert (two / "b.md").exists() == (quits == 2)

    def test_a_dream_that_failed_waits_for_the_next_count(self, two, workspace):
        own, model = replace(workspace, options=Options(everyTurns=2)), Scripted("YES", Answer(fault="down"))
        for _ in range(3):
            counting.count_turn(own, [Said(text="Hello.", at=now())])
            triggers.after_turn(own, Model(model), Request(), ())
        assert model.askees == ["haiku", "sonnet"]

    def test_unread_memories_wake_dreams_until_all_are_read(self, folder, turn):
        generate(folder, 100)
        assert [turn(typed="") for _ in range(3)] == [["sonnet"], ["sonnet"], []]

    def test_what_was_forgotten_reaches_neither_the_gate_nor_a_compactions_dream(self, folder, workspace, shell):
        fact = "The staging password rotates through the Pelican vault."
        fill(folder, a="Alpha.", vault=fact)
        said = Said(text=fact, at=now())
        shell("forget", "vault.md", folder, "--yes")
        model = Scripted("NO", {})
        counting.count_turn(workspace, [said])
        triggers.after_turn(workspace, Model(model), Request(), ())
        triggers.at_compaction(workspace, Model(model), Request(), (), [Utterance(role="assistant", text=fact)])
        assert model.askees == ["haiku", "sonnet"] and "Pelican" not in "".join(model.prompts)

    def test_a_finding_that_changes_wakes_another(self, two, turn):
        write(two, {"stray.md": "One.\n"})
        turn()
        write(two, {"stray.md": "Two.\n"})
        assert turn() == ["sonnet"]

    def test_the_gate_is_shown_openings_and_past_dates_until_a_dream_has_left_them(self, folder, workspace):
        fill(folder, a=f"The launch is planned for 2020-03-01. The key is {SECRET}.", b="Beta, port 9090.")

        def shown(*replies):
            model = Scripted(*replies)
            counting.count_turn(workspace, [Said(text="Hello.", at=now())])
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
        assert (turn("YES", {}), turn(typed="")) == (["haiku", "sonnet"], [])
        for expected in (["sonnet"], []):
            model = Scripted({})
            triggers.at_compaction(workspace, Model(model), Request(), (), [Utterance(role="user", text="Hello.")])
            assert model.askees == expected

    def test_fourteen_conversations_falling_due_together_share_one_dream(self, two, turn):
        asked = [turn("YES", REMOVE_B, session=f"session-{number}") for number in range(14)]
        assert (asked, len(backups(two))) == ([["haiku", "sonnet"], *[[]] * 13], 1)

    def test_the_cap_holds_across_conversations_and_does_not_stop_a_typed_dream(self, two, turn, dreamt):
        asked = [
            turn(Answer("NO", Tokens(input=4_000, cache_read=10**6)), session=f"s{number}") for number in range(400)
        ]
        assert sum(map(len, asked)) == 3 and dreamt(REMOVE_B)[0].status == "applied"

    def test_rate_limits_and_a_spent_plan_pause_it(self, two, turn):
        assert turn(usage=[12, 95]) == []
        assert (turn(Answer(fault="429", status=429)), turn()) == (["haiku"], [])
        spending.record(Tokens(), is_throttled=True)
        assert spending.ledger().load().resume_at > now() + timedelta(seconds=100)
