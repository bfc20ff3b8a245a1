"""With Claude Code's own recall on. No test can switch that on, so a written section of the system prompt stands in."""

import pytest

from memory_core.base.values import now
from tests.support.folders import fill, memory, read, write

WITH_RECALL = "You have a persistent memory at `{}`. Memories are picked by their descriptions."
WITH_AN_INDEX = "You have a persistent memory at `{}`. MEMORY.md lists what is there."


@pytest.fixture
def named(folder):
    """Not the folder that would be worked out, so only the section can lead to it."""
    return write(fill(folder, a="Alpha."), {"stray.md": "Stray.\n"})


def test_the_folder_is_found_and_a_turn_is_saved_with_a_description(user, named):
    save = {"write": [{"name": "port.md", "content": memory("port", "8443", description="The port of staging")}]}
    user.replies |= {"[memory-fork:judge]": "UPDATE: the port", "[memory-fork]": save}
    turn = {"kind": "turn", "at": now(), "typed": ["Staging is on port 8443."], "answer": "Done."}
    user.send(turn, is_told=True, memory_section=WITH_RECALL.format(named))
    assert "description: The port of staging" in read(named, "port.md") and not (user.folder / "port.md").exists()


@pytest.mark.parametrize(("section", "is_index_loaded"), [(WITH_RECALL, False), (WITH_AN_INDEX, True)])
def test_the_greeting_speaks_of_the_index_only_if_it_is_loaded(user, named, section, is_index_loaded):
    greeting = user.send({"kind": "hello"}, memory_section=section.format(named)).text
    assert "found 2 memories here" in greeting and ("the index does not reach 1" in greeting) == is_index_loaded
