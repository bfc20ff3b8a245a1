"""A repository is renamed between two conversations in the real Claude Code."""

import os

import pytest

from tests.support.api import MAIN
from tests.support.folders import contents, fill, repository
from tests.support.host import eventually
from tests.support.screen import Screen


@pytest.mark.skipif(os.name == "nt", reason="there is no tmux")
def test_the_offer_is_made_at_the_start_and_its_button_brings_the_memory_over(host, api):
    old = repository(host.scratch / "old", "README.md")
    before = contents(fill(host.memory_of(old), alpha="Alpha.", beta="Beta."))
    host.say("Hello.", cwd=old)
    eventually(lambda: host.has_recorded("birthmark", "belonging.json"))
    host.project.rmdir()
    old.rename(host.project)

    screen = Screen(host, 80, 30)
    screen.wait_for("This repository has moved", "left 2 memories", "y: Bring it over")
    assert contents(host.memory) == {}
    screen.click("Bring it over")
    screen.wait_for("Move: 2 added")
    screen.wait_for("Bring it over", gone=True)
    assert contents(host.memory) == before
    screen.kill()

    host.say("What do you remember?")
    assert "about beta" in api.seen(MAIN)[-1].text
