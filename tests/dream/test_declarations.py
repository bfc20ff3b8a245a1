"""A model says what a memory is, code checks its evidence, and our state keeps the answer."""

import os

import pytest

from memory_core.folder.snapshot import take
from memory_core.llm.model import Model
from memory_core.store.local import seen
from memory_fork import saving
from tests.fork.turns import TABS, UPDATE, exchange, writing
from tests.support.folders import exactly, fill, memory, read, write
from tests.support.scripted import Scripted

DAY = "As of Monday 2026-03-02, 14 tests fail at a1b2c3d."
URL = "https://wiki.example.com/orders"
NEXT = "## Yapılacaklar\n\n1. Fix the reversal\n2. Word the PDF\n3. Add the column"


@pytest.fixture
def some(folder):
    return lambda **bodies: fill(folder, **{f"other{number}": "Unrelated." for number in range(8)}, **bodies)


def fold(name, **more):
    return [{"into": "state.md", "from": [f"{name}.md"], "content": memory("state", "Every test passes."), **more}]


def traits(folder):
    kept = seen.of(folder).load()
    return {name: kept.traits(note) for name, note in take(folder).memories.items() if kept.traits(note)}


@pytest.mark.parametrize("name", ["project_orders", "project_order_status", "handoff_2026_03_02", "进展"])
@pytest.mark.parametrize("is_declared", [False, True])
def test_no_name_and_no_declaration_lets_a_merge_drop_a_url(some, apply, name, is_declared):
    some(**{name: f"{DAY} See {URL}"})
    declared = [{"file": f"{name}.md", "record": "As of Monday"}] * is_declared
    assert URL in apply(merged=fold(name), declared=declared).held[0].why


@pytest.mark.parametrize(
    ("type", "declared", "is_held"),
    [
        ("project", [{"file": "./notes.md", "record": "as of monday"}], False),
        ("project", [], True),
        ("project", [{"file": "notes.md", "record": "As of Tuesday"}], True),
        ("project", [{"file": "notes.md", "record": "notes.md"}], True),
        ("project", [{"file": "notes.md", "record": "As"}], True),
        ("project", [{"file": "notes.md", "status": "14 tests fail"}], True),
        ("project", [{"file": "notes.md", "record": True}, "notes.md", {"record": None}], True),
        ("project", {"notes.md": "record"}, True),
        ("feedback", [{"file": "notes.md", "record": "As of Monday"}], True),
        ("reference", [{"file": "notes.md", "record": "As of Monday"}], True),
    ],
)
def test_only_a_record_that_its_text_bears_out_may_lose_its_days_and_counts(some, apply, type, declared, is_held):
    some(notes=memory("notes", DAY, type))
    run = apply(merged=fold("notes"), declared=declared)
    assert (bool(run.held), bool(run.files), run.refused) == (is_held, not is_held, ())


@pytest.mark.parametrize(
    ("dropped", "status", "is_held"),
    [(["Yapılacaklar"], "Word the PDF", False), ([], "Word the PDF", True), (["Yapılacaklar"], "", True)],
)
def test_a_list_of_tasks_goes_if_the_model_names_it_and_the_note_states_a_status(some, apply, dropped, status, is_held):
    some(old=NEXT)
    run = apply(removed=[{"file": "old.md", "dropped": dropped}], declared=[{"file": "old.md", "status": status}])
    assert bool(run.held) == is_held


def test_a_preview_is_accepted_with_what_was_declared(folder, some, dreamt, shell):
    some(notes=DAY)
    dreamt({"merged": fold("notes"), "declared": [{"file": "notes.md", "record": "As of Monday"}]}, is_preview=True)
    assert traits(folder) == {}
    shell("review", folder, "--accept", "preview")
    assert not (folder / "notes.md").exists()


def test_a_second_look_need_not_declare_again(folder, some, dreamt):
    some(notes=f"{DAY} See {URL}")
    first = {"merged": fold("notes"), "declared": [{"file": "notes.md", "record": "As of Monday"}]}
    run, prompts = dreamt(first, {"merged": fold("notes", dropped=[URL])})
    assert len(prompts) == 2 and not run.held and not (folder / "notes.md").exists()


def test_it_is_kept_in_our_state_follows_a_rename_and_lapses_with_an_edit(folder, dreamt):
    fill(folder, log=DAY, plan="The port is 80. The move is pending.", plain="We use Postgres.")
    before = exactly(folder)
    declared = [{"file": "log.md", "record": "As of Monday"}, {"file": "plan.md", "status": "is pending"}]
    [prompt] = dreamt({"declared": [*declared, {"file": "plain.md", "status": "pending"}]})[1]
    assert '"declared"' in prompt and exactly(folder) == before
    assert traits(folder) == {"log.md": ("record",), "plan.md": ("status",)}
    assert "pending" not in seen.of(folder).path.read_text("utf-8")

    edit = {"file": "plan.md", "edits": [{"old": "80", "new": "81"}]}
    dreamt({"renamed": [{"file": "log.md", "to": "monday.md"}], "rewritten": [edit], "declared": declared})
    assert traits(folder) == {"monday.md": ("record",), "plan.md": ("status",)}

    write(folder, {"plan.md": read(folder, "plan.md") + "By hand.\n"})
    assert traits(folder) == {"monday.md": ("record",)}
    dreamt({})
    assert traits(folder) == {}


def test_what_records_are_folded_into_is_living(folder, some, dreamt):
    some(state="As of Monday nothing works.", notes=DAY)
    merged = fold("notes", content=memory("state", "As of Monday every test passes."))
    dreamt(
        {"merged": merged, "declared": [{"file": name, "record": "As of Monday"} for name in ("state.md", "notes.md")]}
    )
    assert "every test" in read(folder, "state.md") and traits(folder) == {}


def test_a_writer_declares_too_even_while_a_dream_thinks(folder, workspace, dreamt):
    fill(folder, log=DAY)

    def save_meanwhile(_):
        model = Scripted(UPDATE, writing() | {"declared": [{"file": "tabs.md", "personal": "Use tabs"}]})
        assert saving.attempt(workspace, Model(model), [exchange(TABS)]).run.files
        assert '"declared"' in model.prompts[1] and "110 characters" in model.prompts[1]
        return {"declared": [{"file": "log.md", "record": "As of Monday"}]}

    dreamt(save_meanwhile)
    assert traits(folder) == {"log.md": ("record",), "tabs.md": ("personal",)}


@pytest.mark.parametrize(
    ("remark", "keeps_age"),
    [
        ("Ersetzt durch [[b]].", True),
        ("Artık geçersiz, bkz. b.md (2026-03-02).", True),
        ("Outdated: it now runs on port 8080, see b.md.", False),
        ("Stale caches are cleared weekly.", False),
    ],
)
def test_a_remark_that_only_points_elsewhere_keeps_a_notes_age(folder, apply, remark, keeps_age):
    fill(folder, a="The importer reads the old ledger format.", b="It reads CSV.")
    os.utime(folder / "a.md", (1e9, 1e9))
    apply(rewritten=[{"file": "a.md", "edits": [{"old": "The imp", "new": f"{remark}\n\nThe imp"}]}])
    assert remark in read(folder, "a.md") and ((folder / "a.md").stat().st_mtime == 1e9) == keeps_age


@pytest.mark.parametrize("line", ["(loput ennallaan)", "[sehemu iliyobaki haijabadilika]", "… ו ללא שינוי"])
def test_a_placeholder_in_unknown_words_is_known_by_its_form(folder, apply, line):
    fill(folder, a="Deploys go to Heroku.\n\nBackups run at night.")
    short = apply(rewritten=[{"file": "a.md", "content": memory("a", f"Deploys go to Fly.io.\n\n{line}")}])
    assert "may stand in its place" in short.held[0].why and "Backups" in read(folder, "a.md")
    whole = memory("a", f"Deploys go to Heroku.\n\n{line}\n\nBackups run at night.")
    assert apply(rewritten=[{"file": "a.md", "content": whole}]).files
