"""A dream reads every memory once, and after that what has changed and what that may have outdated."""

import re

import pytest

from benchmarks.generate import generate
from dream_pass import budget
from memory_core.base.values import now
from memory_core.claude.quotes import Said
from memory_core.folder.snapshot import take
from memory_core.store.local import seen
from memory_core.store.runs import undo
from tests.support.folders import entry, fill, git, memory, read, repository, write

OLD_CLAIM = "The billing gateway listens on port 3000 behind Caddy."
CORRECTION = "In passing: the billing gateway moved to port 8080."


def shown(prompts):
    return {name for prompt in prompts for name in re.findall(r'name="memory: ([^"]+)"', prompt)}


def sent(prompts):
    return sum(len(prompt.encode()) for prompt in prompts)


def append(folder, name, line):
    write(folder, {name: f"{read(folder, name)}\n{line}\n"})


def test_bounded_dreams_read_every_memory_and_then_ask_nothing(folder, dreamt):
    made = generate(folder, 150)
    read_so_far = set()
    for _ in range(3):
        _, prompts = dreamt({})
        read_so_far |= shown(prompts)
        assert sent(prompts) <= 250_000
        assert {note.name for note in seen.unread(take(folder))} == set(made.names) - read_so_far
    assert read_so_far == set(made.names) and dreamt({})[1] == []


def test_passages_come_from_memories_that_have_been_read_and_not_from_those_that_will_be(folder, dreamt):
    generate(folder, 150)
    (_, first), (_, second) = dreamt({}), dreamt({})
    glimpsed = set(re.findall(r'name="passages of ([^,]+),', second[0]))
    assert "passages of" not in first[0].partition("These are")[2]
    assert glimpsed and glimpsed <= shown(first)


def test_the_median_folder_is_read_in_one_piece(folder, dreamt):
    made = generate(folder, 56)
    _, [prompt] = dreamt({})
    assert shown([prompt]) == set(made.names) and read(folder).strip() in prompt


def test_a_series_and_look_alikes_are_not_parted(folder, dreamt):
    made = generate(folder, 200)
    series = {f"status_2026-0{month}-01.md" for month in range(1, 6)}
    for name, source in zip(sorted(series), made.names[20::30], strict=False):
        (folder / source).rename(folder / name)
    for _ in range(3):
        names = shown(dreamt({})[1])
        assert all(group <= names or not group & names for group in [series, *map(set, made.pairs)])


@pytest.mark.parametrize(("size", "most"), [(60, 25_000), (1_000, 40_000)])
def test_four_changes_cost_little_and_bring_what_they_outdate(folder, dreamt, size, most):
    made = generate(folder, size)
    outdated, changed = made.names[40], made.names[10:14]
    append(folder, outdated, OLD_CLAIM)
    dreamt({})
    seen.of(folder).set(read={name: note.digest for name, note in take(folder).memories.items()})
    for name in changed:
        append(folder, name, CORRECTION if name == changed[0] else "More.")

    run, prompts = dreamt({"rewritten": [{"file": outdated, "edits": [{"old": "port 3000", "new": "port 8080"}]}]})

    assert set(changed) <= shown(prompts) and OLD_CLAIM in prompts[0] and sent(prompts) <= most
    assert run.status == "applied" and "port 8080" in read(folder, outdated)
    assert seen.unread(take(folder)) == []


def test_with_nothing_changed_the_users_words_are_surveyed(folder, dreamt):
    made = generate(folder, 60)
    asked_for, sought = made.names[10:12]
    append(folder, sought, "We are on HEROKU.")
    dreamt({})
    answer = {"groups": [[asked_for, "nowhere.md"]], "search": ["Heroku"]}

    _, [survey, plan] = dreamt(answer, {}, said=[Said(text="We left the old host.", at=now())])

    assert survey.startswith("[dream-pass:survey]") and "We left the old host." in survey
    assert {asked_for, sought} <= shown([plan]) and sent([plan]) <= 25_000


def test_a_path_that_moves_brings_back_a_memory_that_was_read(folder, workspace, dreamt):
    name = generate(folder, 60).names[30]
    append(folder, name, "The entry point is `src/old.py`.")
    repository(workspace.project, "src/old.py")
    dreamt({})
    git(workspace.project, "mv", "src/old.py", "src/new.py")
    git(workspace.project, "commit", "-qm", "Move")
    _, [prompt] = dreamt({})
    assert name in shown([prompt]) and "src/new.py" in prompt
    assert dreamt({})[1] == []


def test_what_a_dream_wrote_is_read_and_what_was_undone_or_previewed_is_not(folder, store, dreamt):
    fill(folder, a="Alpha.", b="Beta.")
    plan = {"merged": [{"into": "c.md", "from": ["a.md", "b.md"], "content": memory("c", "Alpha. Beta.")}]}
    dreamt(plan, is_preview=True)
    assert len(seen.unread(take(folder))) == 2
    dreamt(plan)
    assert (folder / "c.md").exists() and seen.unread(take(folder)) == []
    undo.undo(store)
    assert len(seen.unread(take(folder))) == 2


def test_a_folder_that_is_only_an_index_is_read_whole(folder, dreamt):
    text = "".join(f"Fact number {number}: {'words ' * 20}\n" for number in range(180))
    write(folder, {"MEMORY.md": text})
    assert text.strip() in dreamt({})[1][0]


def test_deep_reads_everything_again_and_says_the_cost_first(folder, dreamt):
    made = generate(folder, 120)
    write(folder, {"huge.md": "word " * 50_000, "MEMORY.md": read(folder) + entry("huge.md")})
    dreamt({})
    steps = []

    run, prompts = dreamt({}, is_deep=True, progress=steps.append)

    assert steps[0].startswith(f"will read 120 memories in {len(prompts)} requests") and "part 2" in steps[2]
    assert sorted(name for prompt in prompts for name in shown([prompt])) == sorted(made.names)
    assert [notice.what for notice in run.refused] == ["read huge.md"]


def test_the_fixed_part_of_the_prompt_is_within_its_budget(folder, dreamt):
    write(folder, {"MEMORY.md": "Nothing yet.\n"})
    assert sent(dreamt({})[1]) <= budget.INSTRUCTION_BYTES


@pytest.mark.parametrize("is_told", [True, False])
def test_an_old_claim_in_other_words_is_found_by_the_models_guess_at_it(folder, dreamt, is_told):
    made = generate(folder, 60)
    outdated, changed = made.names[40], made.names[10]
    append(folder, outdated, "Alerts go to Telegram.")
    dreamt({})
    append(folder, changed, "Pages arrive by ntfy these days.")
    news = {"now": "Pages arrive by ntfy" if is_told else "Pages arrive by post", "old": "Alerts go to some chat"}
    edit = {"file": outdated, "edits": [{"old": "Telegram", "new": "ntfy"}]}

    _, prompts = dreamt({"outdates": [news]}, {"rewritten": [edit]})

    assert "Telegram" not in prompts[0] and len(prompts) == 1 + is_told
    assert ("Alerts go to ntfy." in read(folder, outdated)) == is_told
