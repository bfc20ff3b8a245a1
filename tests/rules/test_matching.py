"""What a pattern catches and what it spares."""

import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory_core.rules import matching, shell
from memory_core.rules.pattern import Call, Pattern
from tests.rules.examples import CAUGHT, SPARED, TOP, call_of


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
    assert [command.words for command in shell.commands(shlex.join(words))] == [words]


@given(st.text(" \n'\"`\\$(){}<>|&;#npm-=EOF"))
def test_no_line_keeps_an_earlier_command_from_being_caught(rest):
    assert catches({"tool": "Bash", "match": "npm install"}, f"npm install\n{rest}")


@pytest.mark.parametrize("piece", ["$(", "(", "`", '"$(', "sudo ", "eval ", "cat <<E\n$("])
def test_a_line_may_nest_to_any_depth(piece):
    assert catches({"tool": "Bash", "match": "npm install"}, "npm install; " + piece * 2_000)
