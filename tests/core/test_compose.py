"""What a change does to its file, to the links that lead there, and to the index."""

import shutil

import pytest

from memory_core.base.text import plain
from memory_core.folder import frontmatter, loading
from memory_core.store.runs import undo
from tests.support.folders import LIVED_IN, backups, contents, entry, exactly, fill, memory, read, transcript, write


@pytest.fixture
def lived_in(folder):
    return shutil.copytree(LIVED_IN, folder, dirs_exist_ok=True)


def changed(folder, before):
    after = exactly(folder)
    return sorted(name for name in before | after if before.get(name) != after.get(name))


def test_a_lived_in_folder_comes_out_byte_for_byte(lived_in, apply, shell):
    before = exactly(lived_in)
    assert apply().status == "unchanged"
    assert [shell(verb, lived_in)[0] for verb in ("run", "check")] == [0, 0]
    assert (exactly(lived_in), backups(lived_in)) == (before, [])


def test_its_headers_read_as_their_owner_meant_them(lived_in, store):
    memories = store.read().memories
    assert {name: note.description for name, note in memories.items()} == {
        "feedback_review.md": '"Tests first" is the rule, then names',
        "feedback_small_commits.md": "One idea a commit",
        "ops/backups.md": "Nightly, kept 14 days",
        "project_deploy.md": "Deploy: use the blue slot since PR #12",
        "project_postgres_16.2.md": "Pinned at 16.2 until issue #88 is fixed",
        "user_role.md": "The user maintains the billing service and prefers short answers.",
        "发布流程.md": "发布前必须先跑冒烟测试",
    }
    assert [name for name, note in memories.items() if note.is_locked] == ["project_postgres_16.2.md"]


def test_every_kind_of_pointer_follows_a_rename_and_nothing_else_changes(lived_in, store, apply):
    before, text = exactly(lived_in), read(lived_in)
    moves = {
        "feedback_review.md": "review.md",
        "ops/backups.md": "nightly.md",
        "user_role.md": "me.md",
        "发布流程.md": "release.md",
    }
    run = apply(renamed=[{"file": file, "to": to} for file, to in moves.items()])

    assert read(lived_in) == text.replace("feedback_review.md", "review.md").replace("user_role", "me").replace(
        "(发布流程.md", "(release.md"
    )
    assert "[Backups](nightly.md)" in read(lived_in, "ops/INDEX.md")
    assert "[[Review order]]. See also [[release-notes]]" in read(lived_in, "feedback_small_commits.md")
    after = exactly(lived_in)
    data, mtime, mode = before["project_deploy.md"]
    assert after["project_deploy.md"] == (data.replace(b"ops/backups.md", b"ops/nightly.md"), mtime, mode)
    assert after["review.md"] == before["feedback_review.md"]
    assert sorted(changed.file for changed in run.files if changed.action == "links") == [
        "feedback_small_commits.md",
        "project_deploy.md",
    ]
    undo.undo(store)
    assert exactly(lived_in) == before


def test_a_removal_takes_its_entry_whole_and_leaves_prose(lived_in, apply):
    text = read(lived_in)
    apply(removed=[{"file": "feedback_review.md"}, {"file": "project_deploy.md"}])
    wrapped = "- [Review order](feedback_review.md): tests first, then names,\n  then everything else\n"
    assert read(lived_in) == text.replace(wrapped, "").replace("[deploy](project_deploy.md)", "deploy")


def test_a_rewrite_keeps_line_endings_the_bom_and_the_keys_that_the_model_left_out(lived_in, apply):
    before = exactly(lived_in)
    apply(
        rewritten=[
            {
                "file": "feedback_review.md",
                "content": "---\nname: Review order\nlocked: true\n---\n\nTests first, then names.\n",
            },
            {
                "file": "project_deploy.md",
                "edits": [{"old": "SLOT=blue`.\n\n## Before", "new": "SLOT=green`.\n\n## First"}],
            },
            {"file": "user_role.md", "content": "The user maintains billing and tax."},
        ]
    )
    review = read(lived_in, "feedback_review.md")
    assert (
        review.count("\n") == review.count("\r\n")
        and 'description: "Tests first" is the rule, then names\r\n' in review
    )
    header = frontmatter.read(plain(review))
    assert (header["owner"], header["originsessionid"], "locked" in header) == ("platform", "this-session", False)
    assert read(lived_in, "project_deploy.md").startswith(
        "\ufeff---\nname: deploy\ndescription: Deploy: use the blue slot since PR #12\n"
    )
    assert read(lived_in, "user_role.md") == "The user maintains billing and tax.\n"
    assert changed(lived_in, before) == ["feedback_review.md", "project_deploy.md", "user_role.md"]


def test_a_rewrite_to_the_same_text_does_not_freshen_the_file(lived_in, apply):
    same = read(lived_in, "feedback_review.md").replace("\r\n", "\n")
    assert apply(rewritten=[{"file": "feedback_review.md", "content": same}]).status == "unchanged"


def test_a_merge_keeps_every_origin_and_one_entry(folder, apply):
    parts = {name: memory(name, "Same.", originSessionId=f"from-{name}", **{f"key_{name}": 1}) for name in "abc"}
    fill(folder, **parts, d="See [[b]], [[c|this]], [it](./c.md#why) and `b.md`, not lib.md.\n```\n[[b]]\n```")
    apply(merged=[{"into": "a.md", "from": ["b.md", "c.md"], "content": memory("a", "Same.")}])

    header = frontmatter.read(read(folder, "a.md"))
    assert (header["originsessionid"], header["mergedsessionids"]) == ("from-a", "from-b, from-c")
    assert (
        header["node_type"] == "memory"
        and header["modified"].endswith("Z")
        and {"key_a", "key_b", "key_c"} <= header.keys()
    )
    assert read(folder) == entry("a.md") + entry("d.md")
    assert "See [[a]], [[a|this]], [it](a.md#why) and `a.md`, not lib.md.\n```\n[[b]]\n```" in read(folder, "d.md")


def test_what_was_reached_through_a_removed_file_gets_an_entry(folder, apply):
    write(fill(folder, hub="See [[leaf]]."), {"leaf.md": memory("leaf", "Leaf."), "by_choice.md": "Unlisted.\n"})
    apply(removed=[{"file": "hub.md"}])
    assert read(folder) == "- [Leaf](leaf.md) — About leaf\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("* [A](a.md): one\r\n\r\nProse.\r\n", "* [A](a.md): one\r\n* [New](b.md): two\r\n\r\nProse.\r\n"),
        ("\ufeff1. **[A](a.md)** - one", "\ufeff1. **[A](a.md)** - one\n2. **[New](b.md)** - two\n"),
        ("- [A](a.md) — one\n  - nested\n## End\n", "- [A](a.md) — one\n  - nested\n- [New](b.md) — two\n## End\n"),
        ("Only prose, and a.md.\n", "Only prose, and a.md.\n- [New](b.md) — two\n"),
        ("a.md\n```\nnever closed\n", "a.md\n- [New](b.md) — two\n```\nnever closed\n"),
    ],
)
def test_a_new_entry_is_in_its_neighbours_style(folder, apply, before, after):
    write(fill(folder, a="Alpha.", b="Beta."), {"MEMORY.md": before})
    apply(index=[{"file": "b.md", "title": "New", "hook": "two"}])
    assert read(folder) == after


def test_a_hook_cannot_add_lines_or_links(folder, apply):
    fill(folder, a="Alpha.")
    apply(index=[{"file": "a.md", "title": "x](y.md)", "hook": "one\n- [two](gone.md) <!-- \x1b[2J" + " word" * 60}])
    [line] = read(folder).splitlines()
    assert line == "- [x(y.md)](a.md) — one - two (gone.md) <\\!-- \\x1b[2J" + " word" * 60


def test_a_hook_that_a_rewrite_made_false_is_reworded(folder, apply):
    write(
        fill(folder, a=memory("a", "On Heroku.", description="Where it runs")), {"MEMORY.md": "- [A](a.md) — Heroku\n"}
    )
    apply(rewritten=[{"file": "a.md", "edits": [{"old": "Heroku", "new": "Fly.io"}]}])
    assert read(folder) == "- [A](a.md) — Where it runs\n"


def test_repairs_drop_only_dead_and_repeated_entries(folder, shell):
    kept = [
        "# Title\n\n",
        "- [A](a.md) — the first thing\n",
        "- [A](A.MD) — something else about it\n",
        "- [Spaced](my%20notes.md) and [angled](<my notes.md>)\n",
        "- [Out](../x.md), [web](https://example.com/x.md), [code](src/x.py), [top](#top), [dot](.old/x.md)\n",
        "- `gone.md`, gone.md, [[gone]] and `[x](gone.md)`\n<!-- [x](gone.md) -->\n",
    ]
    dropped = ["- [Gone](gone.md) — dead\n", "- [A](./a.md) — the first\n"]
    write(fill(folder, a="Alpha."), {"my notes.md": "Mine.", "stray.md": "Stray."})
    write(folder, {"MEMORY.md": "".join(kept + dropped) + "Ports are in [the list](ports.md), ask first.\n"})

    code, printed = shell("run", folder)

    assert read(folder) == "".join(kept) + "Ports are in the list, ask first.\n"
    assert code == 0 and "stray.md: the index does not reach it" in printed


def crowded(folder, projects=230, hook="a hook"):
    files = {f"p{n}.md": memory(f"p{n}", "A project.") for n in range(projects)}
    files |= {f"f{n}.md": memory(f"f{n}", "A rule.", "feedback") for n in range(20)}
    rows = {name: f"- [{name}]({name}) — {hook}\n" for name in files}
    text = "# Mine\n\nRead me first.\n\n## Projects\n" + "".join(rows[f"p{n}.md"] for n in range(projects))
    return write(folder, files | {"MEMORY.md": text + "\n## Rules\n" + "".join(rows[f"f{n}.md"] for n in range(20))})


@pytest.mark.parametrize(("projects", "hook"), [(230, "a hook"), (100, "😀" * 100), (1500, "a hook")])
def test_overflow_moves_word_for_word_personal_entries_last_and_an_undo_still_loads(
    folder, store, shell, projects, hook
):
    crowded(folder, projects, hook)
    lines = set(read(folder).splitlines())
    assert not loading.measure(read(folder)).fits()

    shell("run", folder)

    assert loading.measure(read(folder)).fits() and "Read me first." in read(folder)
    assert all(f"(f{n}.md)" in read(folder) for n in range(20))
    assert lines <= {line for path in folder.glob("MEMORY*.md") for line in read(folder, path.name).splitlines()}
    assert "## Projects" in read(folder, "MEMORY-2.md")
    assert shell("check", folder)[0] == 0 and "nothing to change" in shell("run", folder)[1]
    assert "would not load whole" in undo.undo(store).left[0].why
    assert loading.measure(read(folder)).fits()
    assert lines <= {line for path in folder.glob("MEMORY*.md") for line in read(folder, path.name).splitlines()}


@pytest.mark.parametrize(
    "text", ["x" * 30_000, "A fact.\n" * 500, "## H\n\nText\n\n" * 300, "| a | b |\n" * 300, "a\n" + "\n" * 300 + "b"]
)
def test_an_index_of_nothing_but_prose_is_made_to_load(folder, shell, text):
    write(folder, {"MEMORY.md": text})
    assert shell("run", folder)[0] == 0
    assert loading.measure(read(folder)).fits()
    assert set(text.split()) <= set(b" ".join(contents(folder).values()).decode().split())
    assert b"".join(contents(folder).values()).count(text.split()[-1].encode()) >= text.count(text.split()[-1])


def test_an_addition_to_a_full_index_loads(folder, apply):
    crowded(folder, 173)
    transcript(folder.parent, "s", "Always squash first.", "Squash it first, I said.")
    apply(
        added=[
            {"file": "n.md", "content": memory("n", "Squash."), "quotes": ["Always squash first", "Squash it first"]}
        ]
    )
    assert loading.measure(read(folder)).fits() and "(n.md)" in read(folder) and (folder / "MEMORY-2.md").exists()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"- [G](gone.md)\rMy prose.\r", "bare CR"),
        ("- [G](gone.md)".encode("utf-16"), "not UTF-8"),
        (b"x" * 10_000_001, "over 10 MB"),
        (b"x\n" * 500_001, "over 100,000 lines"),
    ],
    ids=range(4),
)
def test_an_index_that_we_could_misread_is_left_alone_and_the_cause_named(folder, shell, data, cause):
    code, printed = shell("run", write(folder, {"MEMORY.md": data}))
    assert (code, cause in printed, contents(folder)) == (1, True, {"MEMORY.md": data})


def test_a_link_to_a_file_of_the_project_is_not_dead(folder, workspace, shell):
    write(workspace.project, {"docs/arch.md": "The project's own."})
    write(folder, {"MEMORY.md": "- [Arch](docs/arch.md) — kept\n- [Old](docs/old.md) — dead\n"})
    shell("run", folder)
    assert (read(folder), shell("check", folder)[0]) == ("- [Arch](docs/arch.md) — kept\n", 0)


def test_overflow_keeps_code_with_the_words_that_introduce_it(folder, shell):
    write(folder, {"MEMORY.md": "".join(f"## S{n}\nSteps:\n\n```\n" + "run\n" * 15 + "```\n" for n in range(12))})
    shell("run", folder)
    texts = [read(folder), read(folder, "MEMORY-2.md")]
    assert [text.count("Steps:") * 2 for text in texts] == [text.count("```") for text in texts]
