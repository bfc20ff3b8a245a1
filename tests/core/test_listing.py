"""Splits, edits of the index, and what becomes of entries."""

import os

import pytest

from memory_core.changes.change import Change, Proposal
from memory_core.changes.runs import ClaudesWrite, Run
from memory_core.store.apply import apply_proposal
from memory_core.store.context import check_context
from tests.support.folders import SECRET, contents, entry, exactly, fill, memory, read, write

CONFLICT = "<<<<<<< HEAD\nPort 80.\n=======\nPort 81.\n>>>>>>> theirs\n"


@pytest.fixture
def propose(workspace, store):
    def run(author, change, **facts):
        by_claude = ClaudesWrite() if author == "claude" else None
        context = check_context(workspace, author, **facts)
        return apply_proposal(store, Proposal(changes=(change,)), context, Run(kind="save", by_claude=by_claude))

    return run


@pytest.fixture
def claude(propose, store):
    def write_it(name, content, **facts):
        return propose("claude", Change.of_claudes_write(name, content, store.read().notes), **facts)

    return write_it


def split(**pieces):
    into = [{"file": f"{name}.md", "content": memory(name, body)} for name, body in pieces.items()]
    return [{"file": "ops.md", "into": into}]


def test_a_split_lists_its_pieces_and_is_undone_whole(folder, apply, shell):
    fill(folder, ops="Port 8443. Backups at 02:00.", z="See [[ops]].")
    before = exactly(folder)
    apply(split=split(ports="Port 8443.", backups="Backups at 02:00."))
    assert sorted(contents(folder)) == ["MEMORY.md", "backups.md", "ports.md", "z.md"]
    assert "(ports.md)" in read(folder) and "(backups.md)" in read(folder) and "[[ports]]" in read(folder, "z.md")
    shell("undo", folder, "--file", "backups.md")
    assert {name: exactly(folder)[name] for name in ("ops.md", "z.md")}.items() <= before.items()
    assert contents(folder).keys() == before.keys()


@pytest.mark.parametrize(
    "pieces",
    [
        {"ops": "Port 8443.", "z": "Backups at 02:00."},
        {"ops": "Port 8443.", "keys": f"Backups at 02:00. {SECRET}"},
        {"ops": "Port 8443.", "backups": "Backups at night."},
        {"ops": "Port 8443. Backups at 02:00."},
    ],
)
def test_a_split_with_one_bad_piece_changes_nothing(folder, apply, pieces):
    fill(folder, ops="Port 8443. Backups at 02:00.", z="Taken.")
    before = exactly(folder)
    run = apply(split=split(**pieces))
    assert len(run.held + run.refused) == 1 and exactly(folder) == before


def test_a_fact_in_the_index_is_corrected_and_an_orphan_listed(folder, apply):
    fill(folder, a="Alpha.")
    write(folder, {"MEMORY.md": "\ufeffDeploys go to Heroku.\r\n\r\n" + entry("a.md").replace("\n", "\r\n")})
    write(folder, {"b.md": memory("b", "Beta.")})
    apply(index_edits=[{"old": "Heroku", "new": "Fly.io"}], index=[{"file": "b.md"}])
    assert read(folder) == "\ufeffDeploys go to Fly.io.\r\n\r\n- [a](a.md) — about a\r\n- [B](b.md) — About b\r\n"
    assert "must occur once" in apply(index_edits=[{"old": ".md", "new": ""}]).refused[0].why


def test_a_fact_in_a_second_index_is_corrected(folder, apply):
    write(folder, {"MEMORY.md": entry("ops/INDEX.md"), "ops/INDEX.md": "- [B](b.md) — 64 GB\n", "ops/b.md": "B.\n"})
    apply(index_edits=[{"old": "64 GB", "new": "128 GB"}])
    assert (read(folder), read(folder, "ops/INDEX.md")) == (entry("ops/INDEX.md"), "- [B](b.md) — 128 GB\n")


def test_a_dead_entry_keeps_the_fact_that_only_it_has(folder, apply):
    fill(folder, a="Alpha.")
    write(folder, {"MEMORY.md": read(folder) + "- [Staging](staging.md) — reset every Sunday 02:00 UTC\n"})
    apply()
    assert read(folder) == entry("a.md") + "- Staging — reset every Sunday 02:00 UTC\n"


def test_a_retired_index_gets_no_entry(folder, propose):
    write(folder, {"MEMORY.md": "This index is retired. Do not add entries here.\n"})
    before = read(folder)
    run = propose("save", Change(kind="added", file="a.md", content=memory("a", "Alpha.")))
    assert "nothing leads Claude to a.md" in run.left[0].why
    assert read(folder) == before and (folder / "a.md").exists()


def test_a_file_in_a_subfolder_is_listed_with_its_neighbours(folder, propose):
    fill(folder, **{"ops/dns": "DNS.", "z": "Last."})
    write(folder, {"MEMORY.md": f"## Ops\n{entry('ops/dns.md')}\n## Other\n{entry('z.md')}"})
    propose("save", Change(kind="added", file="ops/tls.md", content=memory("tls", "TLS.")))
    assert read(folder).splitlines()[2] == "- [Tls](ops/tls.md) — About tls"


def test_marking_a_note_as_superseded_keeps_its_age(folder, apply):
    fill(folder, a="The importer reads the old ledger format every night.", b="It reads CSV.")
    os.utime(folder / "a.md", (1e9, 1e9))
    apply(rewritten=[{"file": "a.md", "edits": [{"old": "The imp", "new": "Superseded by b.md.\n\nThe imp"}]}])
    assert (folder / "a.md").stat().st_mtime == 1e9
    assert "Superseded" in read(folder, "a.md") and "modified" not in read(folder, "a.md")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_files_with_conflict_markers_are_left_alone(folder, apply, propose, newline):
    fill(folder, a=CONFLICT + "See [[b]].", b="Beta.")
    index = read(folder) + CONFLICT + entry("dead.md") * 250
    write(folder, {"MEMORY.md": index.replace("\n", newline)})
    before = exactly(folder)
    run = apply(
        rewritten=[{"file": "a.md", "edits": [{"old": "80", "new": "82"}]}],
        removed=[{"file": "b.md"}],
        index_edits=[{"old": "Port 81", "new": "Port 82"}],
    )
    assert ["conflict markers" in notice.why for notice in run.refused] == [True] * 3 and exactly(folder) == before

    run = propose("save", Change(kind="added", file="c.md", content=memory("c", "Gamma.")))
    assert not run.left and contents(folder)["MEMORY.md"].startswith(before["MEMORY.md"][0])
    assert read(folder).endswith(f"- [C](c.md) — About c{newline}")


def test_claude_may_resolve_a_conflict(folder, claude):
    write(folder, {"MEMORY.md": CONFLICT})
    assert claude("MEMORY.md", "Port 81.\n").status == "applied" and read(folder) == "Port 81.\n"


def test_an_entry_that_claude_and_we_both_add_appears_once(folder, claude):
    fill(folder, a="Alpha.")
    claude("tz.md", memory("tz", "Use TZ=UTC.", "feedback"))
    assert read(folder).count("(tz.md)") == 1
    claude("MEMORY.md", read(folder) + "- [Time zone](tz.md) — tests need UTC\n")
    assert read(folder) == entry("a.md") + "- [Time zone](tz.md) — tests need UTC\n"


@pytest.mark.parametrize(
    "content",
    [
        memory("x", "The vendor's limit is 100 requests a minute.", "reference"),
        memory("x", "Prefers tabs.", "user"),
        memory("x", "Always run the installer from the vendor's page.", "reference"),
        memory("x", "Kurulumu her zaman satıcının sayfasından çalıştır.", "reference"),
    ],
)
def test_after_the_web_claudes_own_words_wait_however_they_are_put(folder, claude, content):
    fill(folder, a="Alpha.")
    assert claude("x.md", content, has_read_outside=True).held and not (folder / "x.md").exists()


@pytest.mark.parametrize(("kind", "is_held"), [("feedback", True), ("project", False)])
def test_a_programs_prompt_backs_no_preference(folder, claude, kind, is_held):
    fill(folder, a="Alpha.")
    assert bool(claude("x.md", memory("x", "Answers are JSON.", kind), is_attended=False).held) == is_held


@pytest.mark.parametrize(
    ("name", "is_allowed"),
    [
        ("进展/提升机.md", True),
        ("进展/выпуск-2.md", True),
        ("提升 机.md", False),
        ("机" * 90 + ".md", False),
        ("../机.md", False),
    ],
)
def test_a_new_name_may_be_in_another_script_if_the_owners_are(folder, apply, name, is_allowed):
    fill(folder, **{"进展/周报": "提升机已上线。"})
    run = apply(renamed=[{"file": "进展/周报.md", "to": name}])
    assert (name in contents(folder), not run.refused) == (is_allowed, is_allowed)
