"""The command line."""

import io
import json
import zipfile
from datetime import date, timedelta

import pytest

from memory_core.claude.git import head
from memory_core.claude.locate import slug
from tests.support.api import PLAN, Cut, Held, Status
from tests.support.folders import (
    EXAMPLE_PLAN,
    EXAMPLE_SUMMARY,
    SECRET,
    backups,
    contents,
    copy_example,
    exactly,
    fill,
    git,
    memory,
    read,
    repository,
    transcript,
    typed_row,
    write,
)
from tests.support.host import KEY
from tests.support.tools import ROOT

REMOVE_B = {"removed": [{"file": "b.md", "why": "finished"}]}


@pytest.fixture
def two(folder):
    return fill(folder, a="Alpha.", b="Beta.")


@pytest.fixture
def plan(tmp_path):
    return lambda data: (
        write(tmp_path, {"plan.json": data if isinstance(data, bytes) else json.dumps(data)}) / "plan.json"
    )


def test_the_plugin_and_the_package_have_one_version(shell):
    manifest = json.loads(read(ROOT, ".claude-plugin/plugin.json"))
    assert shell("--version") == (0, f"dream-pass {manifest['version']}\n")


def test_the_demo(shell):
    code, printed = shell("demo")
    assert code == 0 and all(
        text in printed for text in ["is recorded", "2 findings", EXAMPLE_SUMMARY, "+++ ", "Verified"]
    )


def test_a_plan_file_is_previewed_accepted_logged_and_undone(home, tmp_path, shell, plan):
    folder = copy_example(home / ".claude" / "projects" / slug(tmp_path.resolve() / "project") / "memory")
    before = exactly(folder)
    code, printed = shell(
        "run",
        "--plan",
        plan(b"\xef\xbb\xbf" + json.dumps(EXAMPLE_PLAN, indent=2).replace("\n", "\r\n").encode()),
        "--dry-run",
    )
    assert code == 0 and "+Since 2026-09-22" in printed
    assert exactly(folder) == before and not (folder / ".dream-backup").exists()

    assert EXAMPLE_SUMMARY in shell("review", "--accept", "preview")[1]

    [run] = json.loads(shell("log", "--json", "--limit", "1")[1])["runs"]
    assert run.keys() == {
        "id",
        "kind",
        "status",
        "at",
        "session",
        "summary",
        "note",
        "files",
        "held",
        "refused",
        "left",
        "tokens",
        "models",
        "by_claude",
        "undoes",
        "undone",
    }
    assert run["files"][0].keys() == {
        "file",
        "action",
        "why",
        "sources",
        "quotes",
        "added",
        "removed",
        "undone",
        "diff",
        "proof",
    }
    assert shell("undo", "--id", run["id"])[0] == 0 and exactly(folder) == before
    assert shell("undo", "--id", run["id"])[0] == 1


def test_check_and_where_in_json(two, shell):
    write(two, {"stray.md": "Stray.\n", "latin.md": b"caf\xe9"})
    code, printed = shell("check", two, "--json")
    report = json.loads(printed)
    assert (code, report["memories"], report["index"]) == (
        1,
        3,
        {"lines": 2, "units": 43, "max_lines": 200, "max_units": 25000},
    )
    assert [(each["kind"], each["file"]) for each in report["findings"]] == [
        ("unlisted", "stray.md"),
        ("skipped", "latin.md"),
    ]
    assert json.loads(shell("where", two, "--json")[1]) == {
        "version": 1,
        "folder": str(two),
        "reason": "the command line",
        "exists": True,
        "enabled": True,
    }


@pytest.mark.parametrize(
    ("words", "code", "text"),
    [
        (["frobnicate"], 2, "is not a command"),
        (["run", "nowhere"], 2, "is not a folder"),
        (["run"], 1, "There is no MEMORY.md"),
        (["run", "{two}", "--deep"], 2, "needs --model"),
        (["run", "{two}", "--plan", "nowhere.json"], 2, "cannot be read"),
        (["undo", "{two}", "--id", "../.."], 2, "There is no change"),
        (["why", "nothing", "{two}"], 2, "no memory called"),
        (["review", "{two}", "--accept", "preview"], 1, "no preview"),
        (["doctor", "{two}"], 0, "No lock is held"),
    ],
)
def test_exit_codes(two, shell, words, code, text):
    status, printed = shell(*(word.format(two=two) for word in words))
    assert status == code and text in printed, printed


@pytest.mark.parametrize(
    ("data", "text"),
    [(b'{"removed": [', "cut off"), ("{}".encode("utf-16"), "not UTF-8"), (b" " * 5_000_001, "over 5 MB")],
    ids=range(3),
)
def test_a_bad_plan_file_names_the_cause(two, shell, plan, data, text):
    code, printed = shell("run", two, "--plan", plan(data))
    assert (code, text in printed, backups(two)) == (1, True, [])


def test_control_characters_are_spelt_out(two, shell, plan):
    write(two, {"b.md": "Beta \x1b]0;title\x07\u202e.\n"})
    printed = shell("run", two, "--plan", plan({"removed": [{"file": "b.md", "why": "\x1b[2J"}]}), "--dry-run")[1]
    assert "\x1b" not in printed and r"Beta \x1b]0;title\x07\u202e." in printed


def test_review_checks_again_and_remembers_a_rejection(two, store, shell, plan, monkeypatch):
    monkeypatch.setenv("DREAM_PASS_REVIEW", "ALL")
    fill(two, a="Alpha.", b="Beta.", c="Gamma.")
    shell("run", two, "--plan", plan({"removed": [{"file": f"{name}.md"} for name in "abc"]}))
    a, b, c = (item.id for item in store.inbox.load().items)
    write(two, {"a.md": "Edited since.\n"})
    assert "It no longer applies: a.md has changed" in shell("review", two)[1]

    assert [
        shell("review", two, flag, item)[0] for flag, item in [("--accept", a), ("--accept", b), ("--reject", c)]
    ] == [1, 0, 0]

    assert sorted(contents(two)) == ["MEMORY.md", "a.md", "c.md"]
    assert [item.id for item in store.inbox.load().items] == [a] and list(store.vetoes.load().declined.values()) == [
        "remove c.md"
    ]


def test_why_outlives_the_transcripts_and_follows_a_rename(folder, apply, shell, monkeypatch):
    monkeypatch.setenv("DREAM_PASS_TRANSCRIPTS_DIR", str(folder.parent))
    copy_example(folder)
    apply(**EXAMPLE_PLAN)
    apply(renamed=[{"file": "feedback_ask_before_dependencies.md", "to": "deps.md", "why": "shorter"}])
    assert "Where it began, on 2026-" in shell("why", "feedback_utc_times", folder)[1]
    for path in folder.parent.glob("*.jsonl"):
        path.unlink()
    printed = shell("why", folder / "deps.md")[1]
    assert 'On 2026-09-14 you said "Always ask me before you add a dependency.' in printed
    assert printed.index("dream: added") < printed.index("dream: renamed deps.md")


def test_lock_and_unlock_leave_the_file_as_it_was(two, apply, shell):
    before = exactly(two)
    shell("lock", "B", two)
    assert "locked" in apply(**REMOVE_B).refused[0].why and shell("forget", "b", two, "-y")[0] == 2
    shell("unlock", "b.md", two)
    assert exactly(two) == before


def test_forget_asks_and_then_leaves_no_copy(two, home, apply, shell, monkeypatch):
    write(two, {"b.md": memory("b", "The zebra is private."), "MEMORY.md": "- [a](a.md)\n- [B](b.md) — zebra\n"})
    apply(rewritten=[{"file": "b.md", "edits": [{"old": "private", "new": "secret"}], "why": "zebra"}])
    apply(
        renamed=[{"file": "b.md", "to": "c.md"}],
        rewritten=[{"file": "a.md", "edits": [{"old": "Alpha", "new": "Omega"}]}],
    )
    monkeypatch.setattr("sys.stdin", io.StringIO("n\ny\n"))
    assert shell("forget", "c.md", two)[0] == 1 and (two / "c.md").exists()

    assert shell("forget", "c.md", two)[0] == 0

    stored = [path.read_bytes() for path in [*two.rglob("*"), *home.rglob("*")] if path.is_file()]
    for archive in two.rglob("*.zip"):
        with zipfile.ZipFile(archive) as copies:
            stored += map(copies.read, copies.namelist())
    assert not any(b"zebra" in data for data in stored)
    shell("undo", two)
    assert (
        "Alpha" in read(two, "a.md") and sorted(contents(two)) == ["MEMORY.md", "a.md"] and read(two) == "- [a](a.md)\n"
    )


def test_stale_paths_and_dates_are_findings_and_never_deletions(folder, tmp_path, shell):
    project = repository(tmp_path / "project", "pkg/src/old.py", "pkg/src/kept.py", "tools/gone.sh")
    git(project, "mv", "pkg/src/old.py", "pkg/src/new.py")
    git(project, "rm", "tools/gone.sh")
    git(project, "commit", "-m", "Move")
    commit = f', in {head(project)[:7]} "Move"'
    soon = date.today() + timedelta(days=9)
    before = exactly(
        fill(
            folder,
            moved="See `src/old.py`.",
            deleted="Run tools/gone.sh.",
            branch="On a branch: pkg/src/other.py",
            fine="src/kept.py, and/or https://example.com/a/b.py, /etc/app/x.conf, other/repo.py.",
            past="We shipped on 2020-01-05.",
            launch="We will launch on March 3, 2020.",
            ahead=f"We will launch on {soon}.",
        )
    )
    assert {
        each["file"]: each["message"].rpartition("; ")[2]
        for each in json.loads(shell("check", folder, "--json")[1])["findings"]
    } == {
        "moved.md": "git says that it moved to pkg/src/new.py on 2026-09-10" + commit,
        "deleted.md": "git says that it was deleted on 2026-09-10" + commit,
        "branch.md": "git has no record of it here",
        "launch.md": "looks ahead to 2020-03-03, which has passed: We will launch on March 3, 2020.",
    }
    shell("run", folder)
    assert exactly(folder) == before


class TestModel:
    @pytest.fixture(autouse=True)
    def stand_in(self, api, monkeypatch):
        monkeypatch.setenv("ANTHROPIC_BASE_URL", api.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)

    def test_it_streams_shows_progress_and_counts_tokens(self, two, api, shell):
        api.on(PLAN, REMOVE_B)
        assert "-Beta." in shell("run", two, "--model", "some-model", "--dry-run")[1] and (two / "b.md").exists()
        code, printed = shell("run", two, "--model", "some-model")
        assert code == 0 and all(text in printed for text in ["Dream: dreaming", "1 removed", "Spent "])
        body = api.requests[0].body
        assert (body["model"], body["stream"]) == ("some-model", True)
        assert f"{date.today()}  " in shell("log", two)[1]

    @pytest.mark.parametrize(
        ("reply", "text"),
        [
            (Status(401), "401, the API key was refused"),
            (Status(429), "429, rate limited"),
            (Status(529), "529, the API is overloaded"),
            *((Cut(json.dumps(REMOVE_B), reason), "cut off") for reason in ("max_tokens", "refusal", None)),
            (Held(REMOVE_B), "no whole answer within 3 seconds"),
        ],
    )
    def test_a_failure_writes_nothing(self, two, api, shell, reply, text):
        before = exactly(two)
        api.on(PLAN, reply)
        code, printed = shell("run", two, "--model", "some-model", "--timeout", "3")
        assert (code, text in printed, exactly(two)) == (1, True, before), printed

    def test_a_missing_key_is_named(self, two, shell, monkeypatch):
        monkeypatch.delenv("ANTHROPIC_API_KEY")
        assert "set ANTHROPIC_API_KEY" in shell("run", two, "--model", "some-model")[1]

    def test_evidence_comes_from_subfolders_and_worktrees_and_not_from_neighbours(self, home, tmp_path, api, shell):
        root = repository(tmp_path.resolve() / "project", "src/a.py")
        git(root, "worktree", "add", root.parent / "tree")
        projects = home / ".claude" / "projects"
        fill(projects / slug(root) / "memory", a=f"Alpha {SECRET}.")
        for place in (root, root / "src", root.parent / "tree", root.parent / "project-old"):
            transcript(projects / slug(place), place.name, typed_row(f"Typed in {place.name}.", cwd=str(place)))

        shell("run", "--model", "some-model")

        prompt = api.requests[0].prompt
        assert [f"Typed in {name}." in prompt for name in ("project", "src", "tree", "project-old")] == [
            True,
            True,
            True,
            False,
        ]
        assert SECRET not in prompt
