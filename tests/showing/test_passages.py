"""Cutting a memory into blocks, and blocks to size."""

from hypothesis import given
from hypothesis import strategies as st

from memory_core.base.text import size
from memory_core.code.passages import Block, blocks_of, excerpt

BODY = """\
# Payments
## Retries in src/pay.py
Never retry a decline.

**Why:** it charged a card twice.

Two traps:
- The clock is local.
  It is not UTC.

- Run this first:

```sh
# not a heading

- not an item
```
## Owners
| File | Who |
|---|---|
| src/tax.py | Finance |
"""
RETRIES = ("# Payments", "## Retries in src/pay.py")


def test_a_block_keeps_its_reason_its_example_and_what_it_stands_under():
    assert blocks_of(BODY) == [
        Block("Never retry a decline.\n**Why:** it charged a card twice.", RETRIES),
        Block("- The clock is local.\n  It is not UTC.", (*RETRIES, "Two traps:")),
        Block("- Run this first:\n```sh\n# not a heading\n\n- not an item\n```", (*RETRIES, "Two traps:")),
        Block("| src/tax.py | Finance |", ("# Payments", "## Owners", "| File | Who |\n|---|---|")),
    ]
    assert ["src/pay.py" in block.words for block in blocks_of(BODY)] == [True, True, True, False]


def test_a_heading_is_given_once():
    assert excerpt(blocks_of(BODY)[:2], bool, 1000).count("## Retries") == 1


def test_a_long_block_is_cut_around_the_sentence_that_tells():
    text = "Far above. " * 100 + "Just above. See src/pay.py for it. " + "Далее. " * 100
    cut = excerpt([Block(text)], lambda sentence: "pay.py" in sentence, 100)
    assert cut.startswith("[…] Just above. See src/pay.py for it. Далее.") and cut.endswith("Далее. […]")


LINES = [
    "",
    "# H",
    "## Ж:",
    "- a",
    "  b",
    "1. c",
    "|a|b|",
    "|-|-|",
    "```",
    "Lead:",
    "**Why:** w",
    "字" * 90,
    "One. Two.",
]


@given(st.lists(st.sampled_from(LINES)), st.integers(30, 300))
def test_any_text_is_cut_to_size_and_nothing_is_made_up(lines, room):
    text = excerpt(blocks_of("\n".join(lines)), lambda sentence: "Two" in sentence, room)
    assert size(text) <= room
    assert all(word in "\n".join(lines) for word in text.replace("[…]", " ").split())
