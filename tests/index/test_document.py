"""The parse, the merge, and the hashes that earlier releases stored."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory_core.base.text import plain, saved_like
from memory_core.changes.merge import sides
from memory_core.folder import index
from memory_core.folder.index import NewEntry, mentions, merge
from memory_core.folder.index.mentions import Mention
from memory_core.folder.links import Links
from memory_core.folder.snapshot import Note, Snapshot
from tests.core.test_parsers import made_of, markdown

INDEX = "MEMORY.md"
STORED = json.loads(Path(__file__).with_name("hashed-by-0.2.0.json").read_text("utf-8"))

saved_texts = made_of("\ufeff", "\r\n", "\n", "\r\r\n", "a", "b")
BLOCKS = [
    *(f"- [{name}]({name}.md) — about {name}\n" for name in "abcdef"),
    "- [g](g.md) — wrapped\n  onto two lines\n",
    "  - [h](h.md) — nested\n",
    "## One\n",
    "## Two\n",
    "Some prose.\n",
    "| a | b |\n",
    "<!-- a\n\ncomment -->\n",
    "```\n- [x](x.md)\n\n```\n",
]
indexes = st.lists(st.tuples(st.sampled_from(BLOCKS), st.booleans()), unique_by=lambda pair: pair[0]).map(
    lambda pairs: "".join(block + "\n" * has_gap for block, has_gap in pairs)
)


def snapshot_of(files):
    return Snapshot(Path("/memory"), {name: Note(name, text) for name, text in files.items()})


def keys(text):
    return [key for _, key in merge.family({INDEX: text})[INDEX] if key]


def merged(base, ours, theirs, **options):
    sides = (merge.family({INDEX: text}) for text in (ours, theirs))
    return merge.Merge(set(keys(base)), *sides, **options).result().texts[INDEX]


@given(saved_texts)
def test_a_text_gets_its_own_bytes_back(saved):
    assert saved_like(saved, plain(saved)) == saved and plain(plain(saved)) == plain(saved)


def test_an_edit_keeps_the_ending_of_every_other_line():
    assert saved_like("\ufeffa\r\nb\nc\r\nd\r\n", "new\na\nb\nd\n") == "\ufeffnew\r\na\r\nb\nd\r\n"


@given(markdown.map(plain))
def test_the_blocks_are_the_text_and_each_entry_is_one(text):
    document = index.parse(text)
    assert "".join(block.text for block in document.blocks) == text
    for block in document.blocks:
        assert text[block.start : block.end] == block.text
        assert not block.entry or (block.entry.start, block.entry.end) == (block.start, block.end)


def test_code_under_an_entry_stays_when_its_file_goes():
    text = "- [A](a.md) — run\n  ```\n  make\n  ```\n"
    assert index.without(text, lambda _: True) == text.replace("[A](a.md)", "A")


def test_code_in_an_item_hides_no_later_entry():
    text = "- Steps\n  ```\n  one\n\n  - two\n  ```\n- [A](a.md) — a\n"
    assert [entry.title for entry in index.entries(text)] == ["A"]


@given(markdown.map(plain), markdown, markdown)
def test_an_added_entry_is_found_whatever_its_words_and_the_index(text, title, hook):
    result = index.added(text, [NewEntry("new.md", title, hook)])
    assert "new.md" in Links(snapshot_of({"new.md": ""})).targets(INDEX, result)
    assert set(text.splitlines()) <= set(result.splitlines())


@given(indexes, indexes, indexes, st.booleans())
def test_a_merge_has_what_each_side_added_and_not_what_either_dropped(base, ours, theirs, is_returning):
    had, own, other = (set(keys(text)) for text in (base, ours, theirs))
    result = keys(merged(base, ours, theirs, is_returning=is_returning))
    assert sorted(result) == sorted((own & other) | ((own | other) - had))
    assert [key for key in result if key in own] == [key for key in keys(ours) if key in result]


@given(indexes, indexes)
def test_a_side_that_has_not_changed_changes_nothing(base, changed):
    assert merged(base, changed, base) == changed
    assert merged(base, changed, changed) == changed
    assert merged(base, base, changed, may_take_layout=True) == changed


@given(indexes, indexes, indexes)
def test_merging_twice_is_merging_once(base, ours, theirs):
    once = merged(base, ours, theirs)
    assert merged(base, once, theirs) == once


@given(indexes, st.data())
def test_an_entry_that_is_taken_out_goes_back_byte_for_byte(text, data):
    text = f"# Memory\n{text}- [z](z.md) — last\n"
    name = data.draw(st.sampled_from([entry.pointer.target for entry in index.entries(text)]))
    before = snapshot_of({INDEX: text} | {f"{each}.md": "" for each in "abcdefghz"})
    known = Links(before)
    without = before.with_texts({INDEX: index.without(text, known.leading_to({name}, INDEX))})
    back = mentions.put_back(before.notes[name], mentions.of({name}, known)[name], without)
    assert back.text(INDEX) == text


def test_two_wordings_of_one_entry_are_rivals_and_ours_stays():
    ours, theirs = (merge.family({INDEX: f"- [A](a.md) — {hook}\n"}) for hook in ("ours", "theirs"))
    result = merge.Merge((), ours, theirs, Links(snapshot_of({"a.md": ""}))).result()
    assert result.texts == {INDEX: "- [A](a.md) — ours\n"} and result.rivals["a.md"].hook == "theirs"


@pytest.mark.parametrize("style", STORED["folders"])
def test_the_hashes_in_an_earlier_ancestry_still_match(style):
    stored = STORED["folders"][style]
    snapshot = snapshot_of(stored["files"])
    assert sides.contents(snapshot) == stored["contents"] and snapshot.digest == stored["digest"]


@pytest.mark.parametrize("style", ["lf", "bom and crlf"])
@pytest.mark.parametrize("name", [name for name in STORED["spots"] if name != "steps.md"])
def test_the_places_in_an_earlier_archive_are_still_found(name, style):
    before = snapshot_of(STORED["folders"][style]["files"])
    without = before.with_texts({INDEX: index.without(before.text(INDEX), Links(before).leading_to({name}, INDEX))})
    stored = [Mention(**each) for each in STORED["spots"][name]]
    assert without.text(INDEX) != before.text(INDEX)
    assert mentions.put_back(before.notes[name], stored, without).saved(INDEX) == before.saved(INDEX)
