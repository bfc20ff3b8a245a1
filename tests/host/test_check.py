"""`/dream check` reads from the real system prompt whether the index is loaded."""

from tests.support.folders import fill, write


def test_without_recall_the_index_is_checked(host):
    write(fill(host.memory, a="Alpha."), {"stray.md": "Stray.\n"})
    done = host.say("/dream check")
    assert (done.returncode, "stray.md: the index does not reach it" in done.stdout) == (1, True), done
