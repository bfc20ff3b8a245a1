import pytest

from benchmarks.history.__main__ import HERE, score
from benchmarks.history.histories import Project


@pytest.mark.parametrize("name", ["first", "second"])
def test_the_recorded_replies_still_become_memories(name, tmp_path):
    counts = score(Project(HERE / "held-out" / f"{name}.toml"), tmp_path)
    assert counts["lessons_in_memory"] + counts["traps_in_memory"] >= 0.85 * counts["labelled"]
