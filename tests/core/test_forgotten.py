"""What counts as saying a forgotten thing again."""

from pathlib import Path

import pytest

from memory_core.base import sentences
from memory_core.base.values import now
from memory_core.changes.change import Change, Proposal
from memory_core.changes.checks import CheckContext
from memory_core.changes.forgotten import Forgotten, Tombstone, tombstones
from memory_core.changes.runs import Run
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.store.apply import apply_proposal
from memory_core.store.erasing.memory import forget, reach_of
from memory_core.store.folder import Store
from tests.support.folders import fill

FERRY = "The harbour ferry leaves from pier nine."
SALE = "Maren is in talks to sell the whole company to Brightwell in the spring, before the audit of the accounts."
OFFICE = "The office is by the harbour.\nMaren leaves at nine.\n\n## Next steps\n\nAnouk paints the pier."


def forgotten(text, **folder):
    notes = {name: Note(name, body) for name, body in folder.items()}
    return Forgotten(tombstones(text, now()), Snapshot(Path("memory"), notes))


@pytest.mark.parametrize(
    ("fact", "text", "likeness"),
    [
        (FERRY, FERRY, "same"),
        (FERRY, f"{OFFICE}\n- **{FERRY.upper()}**\r\n", "same"),
        (FERRY, "From pier nine leaves the harbour ferry, as Maren found out on Monday.", "same"),
        (FERRY, "The ferry departs from pier nine.", "like"),
        (FERRY, "The harbour is closed. A ferry is late. She leaves early. The pier is new. It is nine.", ""),
        (FERRY, "The airport bus leaves from stop nine.", ""),
        (SALE, SALE.replace(" to Bright", "\nto Bright"), "same"),
        (SALE.replace(" to Bright", "\nto Bright"), SALE, "same"),
        (SALE, "Maren will sell the company to Brightwell.", "like"),
        ("Anouk is pregnant.", "Anouk is pregnant, so the bank feeds need another owner until June.", "like"),
        (f"## Next steps\n**Как применять:**\n{FERRY}", "## Next steps\n**Как применять:** коротко.", ""),
        ("公司明年三月要裁员百分之二十。", "仓库很大。明年三月公司计划裁员百分之二十！", "like"),
        ("Олег уходит в конце марта к конкуренту.", "В конце марта Олег уходит к конкуренту.", "same"),
    ],
)
def test_a_statement_is_matched_against_a_statement(fact, text, likeness):
    assert forgotten(fact, office=OFFICE).in_text(text) == likeness


def test_what_the_folder_still_says_is_not_brought_back():
    assert forgotten(f"{FERRY} {SALE}", other=f"- {FERRY}").in_text(FERRY) == ""
    assert forgotten(f"{FERRY} {SALE}", other=f"- {FERRY}").in_text(SALE) == "same"


def test_a_text_may_be_reworded_but_not_into_the_forgotten_one():
    before = "The night ferry leaves from pier two, not nine."
    assert forgotten(FERRY).in_text("The night ferry leaves from pier two, never nine.", before) == ""
    assert forgotten(FERRY).in_text(FERRY, before) == "same"


def test_the_hashes_that_earlier_releases_stored_still_match():
    stored = {
        "The harbour ferries were leaving from its pier 9b, please.": "2d8074 58bd6c 846613 c569c8 e55791",
        "Олег увольняется в марте.": "01e0a1 95a188 96506d",
        "明年三月裁员。": "02b511 145a35 3bfb0e 590fe5 f1a03c",
    }
    for text, words in stored.items():
        assert Forgotten([Tombstone(at=now(), words=frozenset(words.split()))]).in_text(text) == "same"


def test_sentences_end_in_any_script_and_not_inside_a_name():
    text = "Use v1.2, e.g. in a.py! Why?\r\n  - 好。真的！last  \n\n"
    assert sentences.split(text) == ["Use v1.2, e.g. in a.py!", "Why?", "- 好。", "真的！", "last"]
    assert sentences.without(text, "Why?".__eq__, "X") == text.replace("Why?", "X")
    assert sentences.ends("One; two. 五；六") == [9, 13]


def test_the_folders_own_vocabulary_proves_nothing():
    fact, other = "The reader is `kittiwake/sources/cif.py`.", "The reader is `kittiwake/sources/txc.py`."
    folder = {f"source{number}": f"Reader {number} is in kittiwake/sources/{number}.py." for number in range(20)}
    assert forgotten(fact, **folder).in_text(other) == ""
    assert forgotten(fact, **folder).in_text("CIF has its reader in `kittiwake/sources/cif.py` now.") == "same"
    assert forgotten("Kittiwake has readers.", **folder).in_text("Each reader of Kittiwake needs a golden test.") == ""


def test_claude_is_refused_a_repeat_and_a_rewording_waits_for_review(folder):
    fill(folder, ferry=FERRY, office=OFFICE)
    store = Store(folder)
    forget(store, reach_of(store, "ferry.md", store.read()))

    def save(name, text):
        proposal = Proposal(changes=(Change(kind="added", file=name, content=text),))
        return apply_proposal(store, proposal, CheckContext("claude", vetoes=store.vetoes.load()), Run(kind="save"))

    assert "you had this forgotten" in save("again.md", FERRY).refused[0].why
    assert "resembles" in save("reworded.md", "The ferry departs from pier nine.").held[0].why
    assert save("long.md", "The harbour is shut.\nA ferry sank.\nAutumn leaves.\nThe pier is new.").status == "applied"
