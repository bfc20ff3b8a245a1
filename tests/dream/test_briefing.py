"""What a dream shows beside the memories."""

import os
from datetime import datetime

from tests.support.folders import SECRET, entry, fill, memory, transcript, typed_row, write

MARCH = datetime(2026, 3, 1, 12).timestamp()


def line_above(prompt, name):
    return prompt.partition(f'\n<data name="memory: {name}">')[0].splitlines()[-1]


def test_each_memory_comes_with_its_age_oldest_first(folder, dreamt):
    fill(folder, a=memory("a", "Alpha.", modified="2026-05-02T10:00:00Z"), b="Beta.")
    write(folder, {"c.md": memory("c", "Gamma.", locked="true")})
    os.utime(folder / "b.md", (MARCH, MARCH))
    [prompt] = dreamt({})[1]
    assert line_above(prompt, "a.md").startswith("Written 2026-05-02, ")
    assert line_above(prompt, "b.md").startswith("Written 2026-03-01, ")
    assert line_above(prompt, "c.md").endswith("; unlisted; locked:")
    assert prompt.index("memory: b.md") < prompt.index("memory: a.md")


def test_a_dreams_own_edit_does_not_make_a_note_newer_to_the_next_dream(folder, dreamt):
    fill(folder, a="The port is 3000. The trial lasts 14 days.")
    os.utime(folder / "a.md", (MARCH, MARCH))
    dreamt({"rewritten": [{"file": "a.md", "edits": [{"old": "3000", "new": "8080"}]}]})
    dreamt({})
    [prompt] = dreamt({})[1]
    assert "8080" in prompt and line_above(prompt, "a.md").startswith("Written 2026-03-01, ")


def test_each_memory_comes_with_the_words_that_it_came_from(folder, dreamt):
    fill(
        folder,
        a=memory("a", "Сквош коммитов обязателен.", originSessionId="old"),
        b=memory("b", "Invoices are rounded per line.", modified="2026-09-01T12:00:00Z"),
    )
    answer = {"type": "assistant", "message": {"content": [{"type": "text", "text": "Claude's words"}]}}
    os.utime(transcript(folder.parent, "old", "делай сквош коммитов", "Other things", answer), (0, 0))
    for number in range(20):
        transcript(folder.parent, f"recent-{number}", f"Lately {number} {SECRET}")
    transcript(folder.parent, "recent-0", "invoices get rounded per line")

    [prompt] = dreamt({})[1]

    assert "a.md ← 2026-09-01: делай сквош коммитов" in prompt
    assert "b.md ← 2026-09-01: invoices get rounded per line" in prompt
    assert not any(text in prompt for text in ["Other things", "Claude's words", SECRET])


def test_empty_conversations_and_programs_do_not_push_real_ones_out(folder, dreamt):
    fill(folder, a="Alpha.")
    os.utime(transcript(folder.parent, "real", "We left Heroku."), (0, 0))
    for number in range(30):
        transcript(folder.parent, f"empty-{number}", {"type": "summary"})
        transcript(folder.parent, f"script-{number}", typed_row("Run the job.", origin=None, promptSource="sdk"))
    [prompt] = dreamt({})[1]
    assert "We left Heroku." in prompt and "Run the job." not in prompt


def test_the_instruction_that_bears_on_a_memory_is_found_among_many_files(folder, workspace, dreamt):
    fill(folder, a="Pull requests are rebased, never squashed.")
    filler = {f".claude/rules/r{n}.md": f"Topic {n}: {'unrelated words here ' * 12}\n" for n in range(150)}
    write(workspace.project, filler | {".claude/rules/git.md": "Pull requests are squashed.\n"})
    assert "Pull requests are squashed." in dreamt({})[1][0]


def test_a_second_index_is_shown_too(folder, dreamt):
    write(folder, {"MEMORY.md": entry("ops/INDEX.md"), "ops/INDEX.md": "- [B](b.md) — nightly\n", "ops/b.md": "B.\n"})
    assert "— nightly" in dreamt({})[1][0]
