"""What a pattern catches and what it spares."""

import shlex
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory_core.rules import matching
from memory_core.rules.pattern import Call, Pattern
from memory_core.rules.shell import reading
from tests.rules.examples import CAUGHT, LONG_LINES, SPARED, TOP, call_of, long_line


def catches(pattern, call):
    pattern = Pattern.model_validate(pattern)
    return matching.catches(pattern, call_of(pattern, call))


@pytest.mark.parametrize(("pattern", "call"), CAUGHT, ids=str)
def test_it_catches(pattern, call):
    assert catches(pattern, call)


@pytest.mark.parametrize(("pattern", "call"), SPARED, ids=str)
def test_it_spares(pattern, call):
    assert not catches(pattern, call)


@pytest.mark.parametrize(("tool", "is_caught"), [("Write", True), ("NotebookEdit", True), ("Read", False)])
def test_edit_stands_for_every_tool_that_changes_a_file(tool, is_caught):
    call = Call(tool, {"file_path": "/project/generated/a"}, TOP)
    assert matching.catches(Pattern(tool="edit", match="generated/"), call) == is_caught


def test_a_windows_path_is_read_from_the_projects_top():
    pattern = Pattern(tool="Edit", match="./generated/")
    assert matching.catches(pattern, Call("Edit", {"file_path": r"c:\Shop\generated\a.ts"}, r"C:\shop"))


@given(st.lists(st.text(), min_size=1, max_size=5))
def test_quoted_words_are_read_back_as_they_were(words):
    assert [command.words for command in reading.commands(shlex.join(words))] == [words]


@given(st.text(" \n'\"`\\$(){}<>|&;#npm-=EOF"))
def test_no_line_keeps_an_earlier_command_from_being_caught(rest):
    assert catches({"tool": "Bash", "match": "npm install"}, f"npm install\n{rest}")


@pytest.mark.parametrize("piece", ["$(", "(", "`", '"$(', "sudo ", "eval ", "cat <<E\n$("])
def test_a_line_may_nest_to_any_depth(piece):
    assert catches({"tool": "Bash", "match": "npm install"}, "npm install; " + piece * 2_000)


@pytest.mark.parametrize("shape", LONG_LINES)
def test_a_breach_is_found_after_300_kb_of_anything(shape):
    """The time is `benchmarks.rules.latency`'s to measure. This bound only keeps a square law out."""
    began = time.process_time()
    assert catches({"tool": "Bash", "match": "npm install"}, f"{long_line(shape)}\nnpm install")
    assert time.process_time() - began < 5


@pytest.mark.parametrize("line", ["cat > a <<E\n{}\nE", 'echo "{}"', "echo '{}'"])
def test_a_long_text_is_not_taken_for_commands(line):
    assert not catches({"tool": "Bash", "match": "npm install"}, line.format('say \\"$x\\"; npm install\n' * 15_000))
