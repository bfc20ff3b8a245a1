"""A rule goes where its memory goes."""

import pytest

from tests.support.folders import fill, memory, read, write


@pytest.fixture
def rule(user):
    return user.add()


def where(user):
    return [(rule["id"], rule["memory"]) for rule in user.rules]


def landed(user, **plan):
    user.plan(**plan)
    user.shell("review", "--accept", "all")


def test_it_follows_a_merge_an_undo_and_a_redo(user, rule):
    both = memory("shop", f"The shop is a monorepo.\n{user.WORDS}", "feedback")
    landed(user, merged=[{"into": "shop.md", "from": ["pnpm.md"], "content": both}])
    assert where(user) == [(rule, "shop.md")] and user.offers == []
    assert "monorepo" in user.ruling().reason
    user.shell("undo")
    assert where(user) == [(rule, "pnpm.md")]
    user.shell("redo")
    assert where(user) == [(rule, "shop.md")]


def test_it_follows_renames_that_it_was_not_there_to_see(user, rule):
    landed(user, renamed=[{"file": "pnpm.md", "to": "tools.md"}])
    landed(user, renamed=[{"file": "tools.md", "to": "packages.md"}])
    assert where(user) == [(rule, "packages.md")]


def test_it_follows_the_part_of_a_split_that_is_about_it(user, rule):
    write(user.folder, {"pnpm.md": memory("pnpm", f"Indent with tabs.\n\n{user.WORDS}", "feedback")})
    parts = {"tabs": "Indent with tabs.", "tools": user.WORDS}
    into = [{"file": f"{name}.md", "content": memory(name, body, "feedback")} for name, body in parts.items()]
    landed(user, split=[{"file": "pnpm.md", "into": into, "why": "two subjects"}])
    assert where(user) == [(rule, "tools.md")]


def test_it_follows_a_rename_by_hand(user, rule):
    (user.folder / "pnpm.md").rename(user.folder / "tools.md")
    assert where(user) == [(rule, "tools.md")]


def test_it_ends_with_its_memory_and_comes_back_with_it(user, rule):
    user.shell("archive", "pnpm")
    assert user.ruling() is None
    user.shell("restore", "pnpm")
    assert where(user) == [(rule, "pnpm.md")]
    (user.folder / "pnpm.md").unlink()
    assert user.ruling() is None


def test_a_new_memory_of_the_same_name_does_not_inherit_it(user, rule):
    user.shell("archive", "pnpm")
    fill(user.folder, pnpm="Something else.")
    assert user.ruling() is None


def rewriting(old, new, **more):
    return {"rewritten": [{"file": "pnpm.md", "edits": [{"old": old, "new": new}], "why": "It changed."}], **more}


def rewrite_by_hand(user, body):
    write(user.folder, {"pnpm.md": memory("pnpm", body, "feedback")})


def switching_back(user, **more):
    said = "we switched back to npm"
    saved = {"name": "pnpm.md", "content": memory("pnpm", "Always use npm.", "feedback"), "quote": said}
    user.replies |= {"[memory-fork:judge]": "UPDATE: pnpm or npm", "[memory-fork]": {"write": [saved], **more}}
    return user.say(f"Note that {said}.")


def test_a_save_that_changes_what_it_is_about_suspends_it_and_says_so_once(user, rule):
    shown = switching_back(user)
    assert "rules that are on" in user.prompts[-1] and '"match":"npm install"' in user.prompts[-1]
    assert f"Rule {rule} (Bash `npm install`) is suspended" in shown.text and "Still stop" in shown.text
    assert user.ruling() is None and user.rules == []
    assert [(each["id"], each["suspended"]) for each in user.offers] == [(rule, True)]
    assert "suspended" not in user.shell("list").text and "suspended" in user.shell("rule", "list").text
    assert f"Rule {rule} (Bash `npm install`) holds again" in user.slash("undo", command="memory-fork").text
    assert user.ruling() and user.offers == []


def test_a_save_may_say_that_it_stands(user, rule):
    assert "suspended" not in switching_back(user, rules_stand=["pnpm.md"]).text
    assert "Always use npm." in user.ruling().reason
    user.slash("undo", command="memory-fork")
    assert user.WORDS in user.ruling().reason


@pytest.mark.parametrize("stands", [[], ["shop.md"], ["pnpm.md"]])
def test_a_dream_may_say_that_it_stands(user, rule, stands):
    landed(user, **rewriting("pnpm, never npm.\n", "pnpm or bun, never npm.\n", rules_stand=stands))
    assert "or bun" in read(user.folder, "pnpm.md")
    assert bool(user.ruling()) == (stands == ["pnpm.md"])


def test_a_dream_is_shown_the_rules_of_what_it_reads(user, rule):
    user.slash("")
    assert '"rules_stand"' in user.prompts[-1] and '"match":"npm install"' in user.prompts[-1]


def test_nothing_vouches_for_a_change_that_came_before_it(user, rule):
    rewrite_by_hand(user, "Always use npm.")
    landed(user, **rewriting("use npm.\n", "use npm here.\n", rules_stand=["pnpm.md"]))
    landed(user, renamed=[{"file": "pnpm.md", "to": "tools.md"}])
    assert user.ruling() is None and [each["memory"] for each in user.offers] == ["tools.md"]


@pytest.mark.parametrize(
    ("body", "holds"),
    [
        ("Use pnpm, never npm. The lockfile is pnpm's.", True),
        ("- Use `pnpm`, **never** `npm`", True),
        ("Use npm, never pnpm.", False),
        ("Only bun.", False),
    ],
)
def test_an_edit_by_hand_suspends_it_only_if_its_sentence_changes(user, rule, body, holds):
    rewrite_by_hand(user, body)
    assert bool(user.ruling()) == holds
    assert ("is suspended" in user.slash("list").text) != holds


@pytest.mark.parametrize("body", ["{} use\nnpm here.", "{} use:\n- yarn\n- npm"])
def test_a_sentence_may_span_lines(user, body):
    rewrite_by_hand(user, body.format("Never"))
    user.add()
    rewrite_by_hand(user, body.format("Always"))
    assert user.ruling() is None


def test_accepting_a_suspended_rule_brings_back_what_it_did(user):
    rule = user.add("--action", "ask")
    rewrite_by_hand(user, "No npm here.")
    assert "A suspended rule for pnpm.md" in user.shell("review").text
    user.shell("review", "--accept", rule)
    assert user.ruling().decision == "ask"
    rewrite_by_hand(user, user.WORDS)
    assert user.ruling() is None


def test_a_merge_that_rewords_it_keeps_it(user, rule):
    both = memory("shop", "The shop is a monorepo. Never use npm there: use pnpm.", "feedback")
    landed(user, merged=[{"into": "shop.md", "from": ["pnpm.md"], "content": both}])
    assert where(user) == [(rule, "shop.md")]


@pytest.mark.parametrize(
    ("other", "stands", "state"),
    [
        ("Always use pnpm, and never npm. Indent with tabs.", [], "on"),
        ("Never use npm: use pnpm.", ["tools.md"], "on"),
        ("Use npm, never pnpm.", [], "suspended"),
        ("The npm registry is slow on Mondays.", [], "ended"),
    ],
)
def test_a_duplicate_that_a_dream_removes_hands_it_on(user, rule, other, stands, state):
    fill(user.folder, tools=memory("tools", other, "feedback"))
    landed(user, removed=[{"file": "pnpm.md", "why": "A duplicate."}], rules_stand=stands)
    assert not (user.folder / "pnpm.md").exists()
    assert where(user) == [(rule, "tools.md")] * (state == "on")
    assert [each["memory"] for each in user.offers] == ["tools.md"] * (state == "suspended")


def test_it_does_not_end_in_silence(user, rule, front_end):
    if front_end == "button":
        shown = user.send(
            {"kind": "press", "press": {"folder": str(user.folder), "verb": "archive", "file": "pnpm.md"}}
        )
    else:
        shown = user.do(front_end, shell="archive pnpm", slash="archive pnpm", buttons=None)
    assert f"Rule {rule} (Bash `npm install`) has ended" in shown.text
    assert "has ended" not in user.slash("list").text


def test_the_next_conversation_that_someone_sees_tells_of_a_deletion(user, rule):
    (user.folder / "pnpm.md").unlink()
    assert "has ended" not in user.send({"kind": "hello"}, is_interactive=False).text
    assert "has ended" in user.send({"kind": "hello"}).text


def test_forget_leaves_nothing_of_it(user, rule, home):
    user.check()
    user.shell("forget", "pnpm", "--yes")
    assert [path for path in home.rglob("*.json") if b"npm install" in path.read_bytes()] == []


@pytest.fixture
def elsewhere(user, tmp_path, monkeypatch):
    """The ruling on a call in another project."""
    (tmp_path / "other").mkdir()

    def ruling():
        with monkeypatch.context() as patch:
            patch.chdir(tmp_path / "other")
            return user.ruling()

    return ruling


def test_it_goes_with_a_promotion_and_comes_back_with_a_demotion(user, rule, front_end, elsewhere):
    assert elsewhere() is None
    words = "promote pnpm --with-rules --yes"
    user.do(front_end, shell=words, slash=words, buttons=["promote pnpm", "Promote with its rules"])
    assert user.WORDS in elsewhere().reason
    assert [(each["everywhere"], each["fired"]) for each in user.rules] == [(True, 1)]
    user.shell("demote", "pnpm")
    assert elsewhere() is None and user.ruling()


def test_a_plain_promotion_leaves_it_behind(user, rule, elsewhere):
    user.shell("promote", "pnpm", "--with-rules", "--yes")
    user.shell("demote", "pnpm")
    assert user.shell("promote", "pnpm", "--yes").code == 0
    assert elsewhere() is None


@pytest.mark.parametrize("ending", ["forget", "remove", "undo", "by hand"])
def test_a_promoted_rule_ends_everywhere(user, rule, elsewhere, home, ending):
    user.shell("promote", "pnpm", "--with-rules", "--yes")
    assert elsewhere()
    if ending == "by hand":
        rules = home / ".claude" / "rules"
        write(rules, {"dream-pass.md": read(rules, "dream-pass.md").replace(user.WORDS, "")})
    elif ending == "undo":
        user.shell("undo", "--id", next(user.folder.glob(".dream-backup/2*")).name)
    else:
        user.shell(*{"forget": ["forget", "pnpm", "--yes"], "remove": ["rule", "remove", rule]}[ending])
    assert elsewhere() is None
