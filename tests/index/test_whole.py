"""Whatever the verb, the index loads whole and keeps its owner's words, and each file keeps its line endings."""

import pytest

from memory_core.folder import index, loading
from memory_core.folder.links import Links
from memory_core.folder.snapshot import take
from tests.support.folders import contents, entry, fill, memory, read, write

LONG = "Before a release, " + "check the queue and the cache and " * 8 + "run `scripts/warm_cache.sh --all`"


def is_whole(folder):
    snapshot = take(folder)
    return loading.measure(read(folder)).fits() and snapshot.memories.keys() <= Links(snapshot).reachable()


@pytest.fixture
def shell(shell, folder):
    return lambda *words: shell(*words, folder)


@pytest.mark.parametrize(
    ("title", "hook", "line"),
    [
        ("A", LONG, f"- [A](a.md) — {LONG}\n"),
        (LONG, "**kwargs, a --> b", f"- [{LONG}](a.md) — **kwargs, a --> b\n"),
        ("`items[0]` [draft]", "x", "- [`items[0]` [draft]](a.md) — x\n"),
        ("A", "see [the docs](https://example.com/x)", "- [A](a.md) — see the docs (https://example.com/x)\n"),
    ],
)
def test_a_title_and_a_hook_are_written_whole(title, hook, line):
    assert index.added("", [index.NewEntry("a.md", title, hook)]) == line
    assert index.reworded(entry("a.md"), index.entries(entry("a.md"))[0], title, hook) == line


def test_a_plans_long_hook_keeps_its_script(folder, apply):
    fill(folder, a=LONG)
    apply(index=[{"file": "a.md", "hook": LONG}])
    assert read(folder) == f"- [a](a.md) — {LONG}\n"


def test_a_long_description_is_cut_only_after_its_last_detail(folder, apply):
    fill(folder, z="Zed.")
    write(folder, {"a.md": memory("a", "A.", description=LONG), "b.md": memory("b", "B.", description="word " * 80)})
    apply(index=[{"file": "a.md"}, {"file": "b.md"}])
    _, first, second = read(folder).splitlines()
    assert first.endswith(LONG) and second.endswith("word…") and len(second) <= 200


@pytest.mark.parametrize("is_edited_since", [False, True])
def test_undoing_a_repair_leaves_an_index_that_loads_and_says_so(folder, apply, shell, is_edited_since):
    fill(folder, **{f"m{number}": "Text." for number in range(230)})
    write(folder, {"MEMORY.md": entry("dead.md") + read(folder)})
    apply()
    if is_edited_since:
        write(folder, {"MEMORY.md": read(folder) + "A later line.\n"})
    _, said = shell("undo")
    assert is_whole(folder) and "dead.md" in read(folder) + read(folder, "MEMORY-2.md")
    assert is_edited_since or "would not load whole" in said


def test_an_undo_lists_what_only_a_file_that_goes_led_to(folder, apply, shell):
    fill(folder, a="Alpha.", b="Beta.")
    apply(renamed=[{"file": "a.md", "to": "c.md"}])
    write(folder, {"d.md": memory("d", "Delta."), "MEMORY.md": read(folder).replace("about a", "see also d.md")})
    shell("undo")
    assert (folder / "a.md").exists() and is_whole(folder)


@pytest.mark.parametrize("verb", [("check",), ("run",), ("forget", "--yes", "m1.md")])
def test_an_index_over_a_megabyte_is_worked_on(folder, shell, verb):
    fill(folder, **{f"m{number}": f"Fact {number}." for number in range(300)})
    write(folder, {"MEMORY.md": read(folder).replace("\n", " word" * 700 + "\n")})
    assert (folder / "MEMORY.md").stat().st_size > 1_000_000
    _, said = shell(*verb)
    assert "left alone" not in said
    assert "loads only" in said if verb == ("check",) else is_whole(folder), said


def test_memories_with_no_index_are_all_listed_by_type(folder, shell, tmp_path):
    write(folder, {f"m{n:03}.md": memory(f"m{n}", "Text.", ("user", "project")[n % 2]) for n in range(250)})
    shell("export", tmp_path / "in.zip")
    folder.rename(tmp_path / "away")
    folder.mkdir()
    assert shell("import", tmp_path / "in.zip")[0] == 0
    assert is_whole(folder) and "(m002.md)" in read(folder).splitlines()[1]


def mixed(text):
    """A BOM, and CRLF on all lines but each third."""
    return "\ufeff" + "".join(line + ("\r\n", "\r\n", "\n")[at % 3] for at, line in enumerate(text.splitlines()))


@pytest.fixture
def saved(folder):
    fill(folder, a="Port 80.\nSee [[b]].", b="Beta.\nMore.", c="Gamma.")
    write(folder, {name: mixed(data.decode()) for name, data in contents(folder).items()})
    return contents(folder)


def test_a_dream_and_its_undo_keep_mixed_endings(folder, saved, apply, shell):
    apply(rewritten=[{"file": "c.md", "edits": [{"old": "---\n\nGamma.", "new": "---\n\nGamma ray."}]}])
    kept = set(saved["c.md"].splitlines(keepends=True)[:-1])
    assert kept < set(contents(folder)["c.md"].splitlines(keepends=True))
    shell("undo")
    assert contents(folder) == saved

    apply(renamed=[{"file": "b.md", "to": "d.md"}])
    assert contents(folder)["d.md"] == saved["b.md"]
    assert contents(folder)["a.md"].startswith(saved["a.md"].partition(b"See")[0])
    assert contents(folder)["MEMORY.md"] == saved["MEMORY.md"].replace(b"(b.md)", b"(d.md)")
    shell("undo")
    assert contents(folder) == saved


@pytest.mark.parametrize(("there", "back"), [("lock", "unlock"), ("archive", "restore")])
def test_a_verb_and_its_opposite_keep_mixed_endings(folder, saved, shell, there, back):
    assert [shell(there, "b.md")[0], shell(back, "b.md")[0]] == [0, 0]
    # An entry that comes back is a new line, and gets the usual ending.
    assert contents(folder) | {"MEMORY.md": saved["MEMORY.md"]} == saved
    assert contents(folder)["MEMORY.md"].replace(b"about b\n", b"about b\r\n") == saved["MEMORY.md"]


def test_an_export_and_an_import_keep_mixed_endings(folder, saved, shell, tmp_path):
    shell("export", tmp_path / "out.zip")
    folder.rename(tmp_path / "away")
    folder.mkdir()
    assert shell("import", tmp_path / "out.zip")[0] == 0
    assert contents(folder) == saved


def test_an_editors_change_of_endings_is_undone_exactly(folder, saved, shell, store):
    shell("lock", "c.md")
    write(folder, {"a.md": saved["a.md"].replace(b"\r", b"")[3:]})
    shell("unlock", "c.md")
    [outside] = [past.run for past in store.history if past.run.kind == "outside"]
    shell("undo", "--id", outside.id)
    assert contents(folder) == saved
