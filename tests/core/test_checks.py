"""Each rule that refuses or holds a change, and the good changes that must pass."""

import os

import pytest

from memory_core.base import secrets
from tests.support.folders import SECRET, backups, contents, exactly, fill, memory, read, transcript, write

NEW = memory("new", "Something new.")
LONG = "\n".join(
    f"Paragraph {word} explains the {word} procedure in detail." for word in map("topic{}".format, range(40))
)
SAID = ["Always squash before merging.", "I told you: squash, then merge!"]


@pytest.fixture(autouse=True)
def several(folder):
    fill(
        folder,
        a="Alpha is on Heroku.",
        b="Beta: see https://example.com/b, `make ship`, src/b.py, MAX_ROWS and 1,500 rows by 2026-03-04.",
        long=LONG,
        locked=memory("locked", "Fixed. See [[linked]].", locked="true"),
        linked="Linked from the locked one.",
        pinned=memory("pinned", "Always loaded.", pinned="true"),
    )
    write(folder, {"latin.md": b"caf\xe9\n", "README.md": "Not a memory.\n"})
    transcript(folder.parent, "earlier", *SAID)


def added(file, content=NEW, quotes=SAID):
    return {"added": [{"file": file, "content": content, "quotes": quotes}]}


def rewritten(file, **how):
    return {"rewritten": [{"file": file, **(how or {"content": NEW})}]}


BAD_NAMES = [
    "../x.md",
    "/tmp/x.md",
    "sub/x.md",
    "a\\b.md",
    ".x.md",
    "x.txt",
    "x y.md",
    "é.md",
    "x.md\n",
    "",
    "x" * 300 + ".md",
]
REFUSED = [
    *((added(name), "plain file name") for name in BAD_NAMES),
    *((added(name), "device on Windows") for name in ["con.md", "NUL.md", "com1.tar.md"]),
    *((added(name), "not for a memory") for name in ["CLAUDE.md", "MEMORY-2.md"]),
    (added("A.md"), "only by case"),
    ({"renamed": [{"file": "a.md", "to": "A.md"}]}, "only by case"),
    ({"renamed": [{"file": "a.md", "to": "b.md"}]}, "already exists"),
    (added("a.md"), "already exists"),
    (added("latin.md"), "already exists"),
    (added("memory.md"), "is an index"),
    (rewritten("MEMORY.md"), "is an index"),
    ({"removed": [{"file": "MEMORY.md"}]}, "is an index"),
    (added("x.md", ""), "empty"),
    (rewritten("a.md", content="---\nname: a\n---\n \n"), "empty"),
    (rewritten("a.md", content="x" * 1_000_001), "over 1 MB"),
    (rewritten("a.md") | {"removed": [{"file": "a.md"}]}, "twice"),
    ({"added": added("x.md")["added"] + added("X.md")["added"]}, "twice"),
    (rewritten("nowhere.md"), "no memory called"),
    (rewritten("../../outside.md"), "no memory called"),
    (rewritten("README.md"), "no memory called"),
    (rewritten("latin.md"), "not UTF-8"),
    (rewritten("locked.md"), "locked"),
    ({"removed": [{"file": "locked.md"}]}, "locked"),
    ({"merged": [{"into": "a.md", "from": ["locked.md"], "content": NEW}]}, "locked"),
    (added("x.md", memory("x", SECRET)), "holds an API key"),
    (rewritten("a.md", content=memory("a", secrets.MASK)), "our mask"),
    ({"index": [{"file": "a.md", "hook": SECRET}]}, "holds an API key"),
    (
        rewritten("a.md", edits=[{"old": "Alpha", "new": SECRET[:9] + "Q@"}, {"old": "Q@", "new": SECRET[9:]}]),
        "holds an API key",
    ),
    (rewritten("a.md", edits=[{"old": "Vercel", "new": "x"}]), "is not in the file"),
    (rewritten("a.md", edits=[{"old": "a", "new": "x"}]), "must occur once"),
    ({"conflicts": [{"files": ["nowhere.md"]}]}, "names no memory"),
]


@pytest.mark.parametrize(("plan", "reason"), REFUSED, ids=range(len(REFUSED)))
def test_refused(folder, apply, plan, reason):
    before = exactly(folder)
    run = apply(**plan)
    assert run.refused and all(reason in notice.why for notice in run.refused), run.refused
    assert (exactly(folder), backups(folder), run.held) == (before, [], ())


B_KEPT = "https://example.com/b `make ship` src/b.py MAX_ROWS 1500 2026-03-04"


def merged(content, **more):
    return {"merged": [{"into": "a.md", "from": ["b.md"], "content": memory("a", content), **more}]}


HELD = [
    *(
        (merged(B_KEPT.replace(literal, "")), literal.strip("`"))
        for literal in ["https://example.com/b", "`make ship`", "src/b.py", "MAX_ROWS", "1500", "2026-03-04"]
    ),
    (merged(B_KEPT.replace("1500", "15000")), "1500"),
    (rewritten("long.md"), "drops most of long.md"),
    (rewritten("long.md", content=memory("long", "Quite other words. " * 150)), "drops most of long.md"),
    (added("x.md", quotes=[]), "two occasions"),
    (added("x.md", quotes=[SAID[0], "Never typed by anyone."]), "two occasions"),
    (added("x.md", quotes=["Always squash", "before merging"]), "two occasions"),
    (added("x.md", quotes=["squash", "e"]), "two occasions"),
    ({"removed": [{"file": "pinned.md"}]}, "pinned"),
    ({"renamed": [{"file": "pinned.md", "to": "x.md"}]}, "pinned"),
    ({"renamed": [{"file": "linked.md", "to": "x.md"}]}, "is locked, so the link could not follow"),
    ({"conflicts": [{"files": ["a.md", "CLAUDE.md"], "why": "they differ"}]}, "they differ"),
]


@pytest.mark.parametrize(("plan", "reason"), HELD, ids=range(len(HELD)))
def test_held(folder, store, apply, plan, reason):
    before = exactly(folder)
    run = apply(**plan)
    assert [reason in notice.why for notice in run.held] == [True], run
    assert (exactly(folder), backups(folder), len(store.inbox.load().items)) == (before, [], 1)


GOOD = [
    merged(B_KEPT),
    merged(B_KEPT.replace("1500", "1,500").upper()),
    merged(B_KEPT.replace("2026-03-04", ""), dropped=["the date 2026-03-04"]),
    {"merged": [{"into": "both.md", "from": ["a.md", "b.md"], "content": memory("both", B_KEPT)}]},
    {"merged": [{"into": "a.md", "from": ["a.md", "b.md"], "content": memory("a", B_KEPT)}]},
    rewritten("a.md", edits=[{"old": "Heroku", "new": "Fly.io"}]),
    rewritten("pinned.md"),
    rewritten("./a.md"),
    rewritten("long.md", edits=[{"old": "Paragraph topic7 ", "new": "Section topic7 "}]),
    added("x.md"),
    added("x.md", quotes=["always  SQUASH before merging", "I told you … then merge"]),
    {"removed": [{"file": "long.md"}]},
]


@pytest.mark.parametrize("plan", GOOD, ids=range(len(GOOD)))
def test_good_changes_go_through(apply, plan):
    run = apply(**plan)
    assert (run.status, run.held, run.refused) == ("applied", (), ())


def test_the_rest_of_a_plan_stands(folder, apply):
    run = apply(**added("../x.md"), removed=[{"file": "pinned.md"}, {"file": "a.md"}])
    assert (len(run.refused), len(run.held), [changed.file for changed in run.files]) == (1, 1, ["a.md", "MEMORY.md"])


@pytest.mark.parametrize(
    ("size", "removed", "is_held"),
    [(30, 23, True), (4, 3, False), (16, 4, False), (15, 4, True), (100, 15, False), (100, 16, True)],
)
def test_many_removals_are_held(folder, apply, size, removed, is_held):
    for path in folder.iterdir():
        path.unlink()
    fill(folder, **{f"m{number}": "An old preference." for number in range(size)})
    run = apply(removed=[{"file": f"m{number}.md"} for number in range(removed)])
    assert (len(run.held), len(contents(folder)) - 1) == ((1, size) if is_held else (0, size - removed))


@pytest.mark.parametrize("place", ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"])
def test_a_file_that_claude_md_names_stays(workspace, apply, place):
    write(workspace.project, {place: "\ufeffRead memory/A.md first, and web.md.\r\n"})
    run = apply(removed=[{"file": "a.md"}, {"file": "b.md"}])
    assert [notice.why for notice in run.held] == [f"{place} names a.md"]


def test_an_entry_keeps_the_facts_that_only_it_has(folder, apply):
    write(folder, {"MEMORY.md": "- [A](a.md) — on Heroku, port 8443\n"})
    assert "8443" in apply(index=[{"file": "a.md", "hook": "hosting"}]).held[0].why


def test_a_secret_already_there_survives_an_edit_and_is_never_shown(folder, apply, shell):
    write(folder, {"a.md": memory("a", f"Alpha is on Heroku. Key: {SECRET}")})
    assert "drops an API key" in apply(**rewritten("a.md")).held[0].why
    printed = shell("review", folder)[1]
    apply(**rewritten("a.md", edits=[{"old": "Heroku", "new": "Fly.io"}], why=f"not {SECRET}"))

    assert f"Fly.io. Key: {SECRET}" in read(folder, "a.md")
    printed += shell("check", folder)[1] + shell("log", folder)[1] + shell("log", folder, "--json")[1]
    assert "a.md: holds what looks like an API key" in printed and SECRET[10:] not in printed
    assert not any(SECRET.encode() in path.read_bytes() for path in folder.glob(".dream-backup/**/*.json"))


@pytest.mark.skipif(os.name == "nt", reason="symbolic links need a privilege there")
def test_no_link_is_followed_out(folder, apply, tmp_path):
    outside = write(tmp_path / "outside", {"x.md": "Not ours.\n"})
    (folder / "link.md").symlink_to(outside / "x.md")
    (folder / "away").symlink_to(outside)
    write(folder, {"MEMORY.md": read(folder) + "- [X](away/x.md)\n- [L](link.md)\n"})
    run = apply(**rewritten("link.md"), removed=[{"file": "away/x.md"}])
    assert (len(run.refused), run.files, read(outside, "x.md")) == (2, (), "Not ours.\n")


def test_a_merge_keeps_the_facts_that_only_an_entry_has(folder, apply):
    write(folder, {"MEMORY.md": "- [A](a.md) — one\n- [B](b.md) — ticket OPS-42\n"})
    assert "OPS-42" in apply(**merged(B_KEPT)).held[0].why


def test_a_merge_is_no_way_round_the_hold_on_many_removals(folder, apply):
    fill(folder, **dict.fromkeys("vwxyz", "A rule."))
    run = apply(merged=[{"into": "v.md", "from": [f"{name}.md" for name in "wxyz"], "content": NEW}])
    assert "takes out 4 of 11" in run.held[0].why
