"""What memory says already, and a correction that is given twice."""

from memory_core.folder.loading import loaded
from memory_core.rules import book
from tests.support.folders import contents, entry, fill, memory, read, write

PNPM = memory("pnpm", "Use pnpm, never npm.", "feedback")
TYPED = "I told you, use pnpm and never npm."


def again(**more):
    return {"known": [{"name": "pnpm.md", "again": True, **more}]}


def test_a_remark_that_claude_would_find_changes_nothing(folder, save):
    before = contents(fill(folder, pnpm=PNPM))
    run, _ = save("We use pnpm.", "UPDATE: pnpm", {"known": [{"name": "pnpm.md"}]})
    assert run.note == "nothing to remember" and contents(folder) == before


def test_a_memory_that_claude_would_not_find_is_indexed(folder, save):
    write(fill(folder, other="Other."), {"pnpm.md": PNPM})
    run, _ = save("We use pnpm.", "UPDATE: pnpm", {"known": [{"name": "pnpm.md"}]})
    assert "(pnpm.md)" in read(folder) and run.note == "pnpm.md says so already: it was not in the index, and now is"


def test_a_memory_that_is_corrected_is_brought_in_reach(folder, save):
    write(fill(folder, other="Other."), {"pnpm.md": PNPM})
    edit = {"name": "pnpm.md", "edits": [{"old": "Use pnpm", "new": "Use yarn"}], "quote": "We use yarn now."}
    run, _ = save("We use yarn now.", "UPDATE: pnpm", {"write": [edit]})
    assert "(pnpm.md)" in read(folder) and "Use yarn" in read(folder, "pnpm.md") and run.note == ""


def test_a_line_past_the_cut_is_made_to_load(folder, save):
    fill(folder, **{f"p{n}": f"Fact {n}." for n in range(210)}, pnpm=PNPM)
    run, _ = save(TYPED, "UPDATE: pnpm", again())
    assert "(pnpm.md)" in loaded(read(folder)) and "past the part of the index that loads, and now loads" in run.note


def test_a_vague_line_is_made_to_state_the_rule(folder, save):
    fill(folder, pnpm=PNPM)
    run, _ = save(TYPED, "AGAIN: pnpm", again(hook="pnpm, never npm"))
    assert "(pnpm.md) — pnpm, never npm" in read(folder) and "was vague, and now states the rule" in run.note


def test_a_memory_that_says_otherwise_is_corrected(folder, save):
    fill(folder, pnpm=PNPM, setup="Run npm install first.")
    edit = {"name": "setup.md", "edits": [{"old": "Run npm", "new": "Run pnpm"}], "quote": TYPED}
    run, _ = save(TYPED, "AGAIN: pnpm", again(against="setup.md") | {"write": [edit]})
    assert "Run pnpm" in read(folder, "setup.md") and "setup.md said otherwise, and is corrected" in run.note


def test_one_that_was_just_ignored_is_named(folder, save):
    fill(folder, pnpm=PNPM)
    run, _ = save(TYPED, "AGAIN: pnpm", {"known": [{"name": "pnpm.md"}]})
    assert run.note == "you have said this before, in pnpm.md: Claude had it in the index and did not follow it"
    assert read(folder) == entry("pnpm.md")


def test_a_correction_about_a_tool_call_is_offered_as_a_rule(folder, save):
    fill(folder, pnpm=PNPM)
    rule = {"memory": "pnpm.md", "tool": "Bash", "match": "npm", "catches": ["npm install"], "spares": ["pnpm i"]}
    run, prompts = save(TYPED, "AGAIN: pnpm", again() | {"rules": [rule, {"memory": "pnpm.md"}]})
    assert [(each.memory, each.answer) for each in book.of(folder).load().rules] == [("pnpm.md", "offered")]
    assert "did not follow it" in run.note and '"catches"' in prompts[1]


def test_a_programs_prompt_is_no_source_of_rules(folder, save):
    fill(folder, pnpm=PNPM)
    rule = {"memory": "pnpm.md", "tool": "Bash", "match": "npm", "catches": ["npm install"], "spares": ["pnpm i"]}
    _, prompts = save(TYPED, "UPDATE: pnpm", {"rules": [rule]}, is_a_persons=False)
    assert book.of(folder).load().rules == () and '"catches"' not in prompts[1]
