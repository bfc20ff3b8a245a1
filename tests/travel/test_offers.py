"""What another machine's user agreed to, which this machine asks about again: promotions and forgetting."""

import re
import shutil

import pytest

from tests.support.folders import SECRET, fill, memory, read, write

PNPM = "Use pnpm, never npm."
FACT = "The vault code word is tangerine, says Marisol."


def offered(machine, cwd=None):
    """Ids by label."""
    found = re.findall(r"^([g-z][0-9a-f]{5})  (.+)$", machine.do("review", cwd=cwd), re.MULTILINE)
    return {label: offer_id for offer_id, label in found}


def personal(machine):
    return machine.home / ".claude" / "rules" / "dream-pass.md"


def send_all(laptop, desktop, *flags):
    laptop.do("export", laptop.home / "all.zip", "--all", "--yes")
    return desktop.do("import", laptop.home / "all.zip", *flags)


@pytest.fixture
def promoted(laptop):
    fill(laptop.folder, pnpm=memory("pnpm", PNPM, "feedback"))
    laptop.do("promote", "pnpm.md", "--yes")


def test_a_promoted_preference_arrives_as_an_offer_and_then_follows_its_memory(laptop, desktop, promoted):
    assert "1 promoted preference" in send_all(laptop, desktop, "--dry-run")
    assert offered(desktop) == {}
    send_all(laptop, desktop)
    assert desktop.shell("review", "--accept", "all").code == 2
    assert not personal(desktop).exists()
    [offer_id] = offered(desktop, cwd=desktop.home).values()
    desktop.do("review", "--accept", offer_id, cwd=desktop.home)
    assert personal(desktop).read_bytes() == personal(laptop).read_bytes()
    assert [each["promoted"] for each in desktop.json("list")["memories"]] == [True]
    desktop.do("demote", "pnpm.md")
    assert "promoted preference" not in send_all(laptop, desktop)


def test_a_line_written_by_hand_travels_and_a_rejected_one_is_not_offered_again(laptop, desktop, promoted):
    write(personal(laptop).parent, {"dream-pass.md": f"- Answer me in German.\n- Use the key {SECRET}\n"})
    write(personal(desktop).parent, {"dream-pass.md": "- Answer me in English.\n"})
    refused = laptop.shell("export", laptop.home / "all.zip", "--all")
    assert (refused.code, "a promoted preference holds" in refused.text) == (1, True)
    assert "Left out a promoted preference: it holds what looks like" in send_all(laptop, desktop)
    assert 'may contradict "Answer me in English."' in desktop.do("review")
    [offer_id] = offered(desktop).values()
    desktop.do("review", "--reject", offer_id)
    send_all(laptop, desktop)
    assert (offered(desktop), personal(desktop).read_text()) == ({}, "- Answer me in English.\n")


def test_one_project_takes_no_preference_along(laptop, desktop, promoted):
    laptop.send_to(desktop)
    assert offered(desktop) == {}


def test_forgetting_its_memory_takes_an_offered_preference_too(laptop, desktop, promoted):
    send_all(laptop, desktop)
    desktop.do("forget", "pnpm.md", "--yes")
    assert "forgotten here" in send_all(laptop, desktop)
    assert offered(desktop) == offered(desktop, cwd=desktop.home) == {}
    assert not any(b"never npm" in path.read_bytes() for path in desktop.home.rglob("*.json"))


@pytest.mark.parametrize("answer", ["--accept", "--reject"])
@pytest.mark.parametrize("way", ["a zip", "a sync tool"])
def test_what_was_forgotten_on_the_other_machine_is_offered_to_be_forgotten_here(laptop, desktop, way, answer):
    fill(laptop.folder, a="Alpha.", c=FACT)
    laptop.send_to(desktop)
    if way == "a zip":
        laptop.do("forget", "c.md", "--yes")
        assert "review" in laptop.send_to(desktop)
    else:
        desktop.do("archive", "c.md")
        laptop.do("forget", "c.md", "--yes")
        shutil.rmtree(desktop.folder)
        shutil.copytree(laptop.folder, desktop.folder)
    assert offered(laptop) == {}
    desktop.do("review", answer, offered(desktop)["forget c.md here too"])
    assert desktop.archived == ([] if answer == "--accept" else [memory("c", FACT)])
    laptop.send_to(desktop)
    assert (offered(desktop), "Alpha." in read(desktop.folder, "a.md")) == ({}, True)
