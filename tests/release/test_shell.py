"""Every verb, flag, variable, exit code and JSON shape of the command line."""

import os
import signal
import subprocess

import pytest

from tests.release.shell import ENTRIES, Shell, actions, named_in, removing
from tests.support.api import PATIENCE, PLAN, Cut, Held
from tests.support.folders import SECRET, contents, entry, fill, git, memory, read, repository, transcript, write

ASK = "Always ask me before you add a dependency."
ASK_AGAIN = "As I said, ask me before you add a dependency."
EVERY_LIST = {
    "merged": [
        {"into": "a.md", "from": ["b.md"], "content": memory("a", "Alpha. Beta."), "dropped": ["8080"], "why": "alike"}
    ],
    "rewritten": [
        {"file": "c.md", "content": memory("c", "Gamma, anew."), "why": "stale"},
        {"file": "d.md", "edits": [{"old": "Heroku", "new": "Fly.io"}], "why": "moved"},
    ],
    "removed": [{"file": "e.md", "why": "finished"}],
    "added": [{"file": "f.md", "content": memory("f", ASK, "feedback"), "quotes": [ASK, ASK_AGAIN], "why": "twice"}],
    "renamed": [{"file": "g.md", "to": "h.md", "why": "clearer"}],
    "index": [{"file": "i.md", "title": "Iota", "hook": "the ninth"}],
    "conflicts": [{"files": ["i.md", "j.md"], "why": "They disagree."}],
}


@pytest.mark.parametrize("name", ENTRIES)
def test_each_entry_exits_with_0_1_or_2(host, small, name):
    cli = Shell(host, name)
    assert "undo" in cli().stdout
    cli("redo", exits=1)
    assert "undo" in cli("frobnicate", exits=2).stderr


def test_wrong_usage_exits_with_2(cli, host, small):
    cli("run", "--deep", exits=2)
    cli("check", host.scratch / "no-such-folder", exits=2)
    cli("why", "no-such-memory.md", exits=2)
    cli("review", "--accept", "no-such-id", exits=2)
    cli("check", exits=2, DREAM_PASS_EVERY="often")


def test_demo_and_doctor_leave_the_folder_alone(each_cli, small):
    before = contents(small)
    assert each_cli("demo").stdout
    each_cli("doctor", small)
    each_cli("doctor", exits=1, DREAM_PASS_DAILY_TOKENS="0")
    assert contents(small) == before


def test_where_follows_the_option_then_the_variable_then_the_argument(each_cli, host):
    own = each_cli.json("where", CLAUDE_CODE_DISABLE_AUTO_MEMORY="1")
    assert (own["folder"], own["exists"], own["enabled"]) == (str(host.memory), False, False)

    option, variable, argument = (fill(host.scratch / name, a="Alpha.") for name in ("option", "variable", "argument"))
    host.options(memoryDir=str(option))
    moved = each_cli.json("where")
    assert (moved["folder"], moved["exists"], moved["enabled"]) == (str(option), True, True)
    assert str(variable) in each_cli("where", DREAM_PASS_MEMORY_DIR=str(variable)).stdout
    assert str(argument) in each_cli("where", argument, DREAM_PASS_MEMORY_DIR=str(variable)).stdout


def test_check_finds_every_kind_and_run_repairs_the_index(each_cli, host, small):
    each_cli("check")
    repository(host.project, "src/old.py", "src/kept.py")
    git(host.project, "rm", "src/old.py")
    git(host.project, "commit", "-m", "Remove it")
    many = {f"m{number}": f"Fact {number}." for number in range(200)}
    fill(small, path="See `src/old.py`.", day="The launch is due 2020-01-15.", key=f"The key is {SECRET}", **many)
    faults = entry("gone.md") + entry("day.md") + f"- [a](a.md) — {'long ' * 100}\n"
    write(small, {"MEMORY.md": faults + read(small), "binary.md": b"\xff\xfe\0"})

    found = each_cli.json("check", small, exits=1)

    assert {(finding["kind"], finding["file"]) for finding in found["findings"]} >= {
        ("index-overflow", "MEMORY.md"),
        ("long-line", "MEMORY.md"),
        ("dead-pointer", "MEMORY.md"),
        ("repeated-entry", "MEMORY.md"),
        ("unlisted", "b.md"),
        ("missing-path", "path.md"),
        ("past-date", "day.md"),
        ("secret", "key.md"),
        ("skipped", "binary.md"),
    }
    assert (found["folder"], found["memories"]) == (str(small), 206)
    assert found["index"].items() >= {"lines": 206, "max_lines": 200, "max_units": 25_000}.items()

    each_cli("run")

    index = read(small)
    assert "gone.md" not in index and index.count("(day.md)") <= 1 and len(index.splitlines()) <= 200
    run, by_hand = each_cli.runs()
    assert (run["kind"], run["status"], actions(run)["MEMORY.md"]) == ("repair", "applied", "index")
    assert by_hand["kind"] == "outside"


def test_a_plan_is_applied_logged_undone_and_redone(each_cli, host):
    folder = host.scratch / "notes"
    fill(folder, a="Alpha.", b="Beta on 8080.", c="Gamma.", d="On Heroku.", e="Over.", g="Eta.", i="Iota.", j="Kappa.")
    write(folder, {"j.md": memory("j", "See [g](g.md).")})
    transcript(host.scratch / "talks", "first", ASK)
    transcript(host.scratch / "talks", "second", ASK_AGAIN)
    before = contents(folder)

    each_cli.apply(EVERY_LIST, folder, DREAM_PASS_TRANSCRIPTS_DIR=str(host.scratch / "talks"))

    after = contents(folder)
    assert after.keys() == {"MEMORY.md", "a.md", "c.md", "d.md", "f.md", "h.md", "i.md", "j.md"}
    assert "Fly.io" in read(folder, "d.md") and "[Iota](i.md) — the ninth" in read(folder)
    [run] = each_cli.runs(folder)
    assert (run["kind"], run["status"], run["undone"]) == ("dream", "applied", False)
    assert actions(run) == {
        "a.md": "merged",
        "b.md": "merged away",
        "c.md": "rewritten",
        "d.md": "rewritten",
        "e.md": "removed",
        "f.md": "added",
        "g.md": "renamed away",
        "h.md": "renamed",
        "j.md": "links",
        "MEMORY.md": "index",
    }
    files = {file["file"]: file for file in run["files"]}
    assert files["d.md"]["why"] == "moved" and "+On Fly.io." in files["d.md"]["diff"]
    assert "b.md" in files["a.md"]["sources"] and "i.md" in named_in(run["held"])
    assert {quote["session"] for quote in files["f.md"]["quotes"]} == {"first", "second"}
    assert ASK in each_cli("why", "f.md", folder).stdout
    assert "+On Fly.io." in each_cli("log", folder).stdout

    each_cli("undo", folder)
    assert contents(folder) == before
    each_cli("redo", folder)
    assert contents(folder) == after
    each_cli("undo", "--id", run["id"], "--file", "d.md", folder)
    assert contents(folder) == after | {"d.md": before["d.md"]}

    partly, redo, undo, dream = each_cli.runs("--limit", "0", "--brief", folder)
    assert [each["kind"] for each in (partly, redo, undo)] == ["undo", "redo", "undo"]
    assert (undo["undoes"], undo["undone"], redo["undoes"]) == (run["id"], True, undo["id"])
    assert actions(undo).items() >= {"e.md": "restored", "d.md": "reverted"}.items()
    assert [file["file"] for file in dream["files"] if file["undone"]] == ["d.md"]
    assert {file["diff"] for file in dream["files"]} == {None}
    assert [each["id"] for each in each_cli.runs("--id", run["id"][:-1], folder)] == [run["id"]]


def test_undo_goes_back_dream_by_dream_and_leaves_what_was_edited_since(cli, small):
    cli.apply(removing("a.md"))
    cli.apply({"rewritten": [{"file": "c.md", "content": memory("c", "Anew.")}], **removing("b.md")})
    write(small, {"c.md": "Edited by hand.\n"})
    cli("undo")
    assert (small / "b.md").exists() and not (small / "a.md").exists()
    cli("undo")
    assert (small / "a.md").exists() and read(small, "c.md") == "Edited by hand.\n"
    _, first = cli.runs("--limit", "2")
    assert "c.md" in named_in(first["left"])
    cli("undo", "--id", "2", exits=2)

    cli.apply(removing("a.md"))
    assert not (small / "a.md").exists(), "a plan ignores what was undone before"


def test_a_preview_writes_nothing_until_it_is_accepted(each_cli, small):
    before = contents(small)
    assert "-Beta." in each_cli.apply(removing("b.md"), "--dry-run").stdout
    assert contents(small) == before
    each_cli("review", "--accept", "preview")
    assert not (small / "b.md").exists()


def test_held_changes_are_listed_rejected_and_accepted(each_cli, host, small):
    before = contents(small)
    host.options(review="all")
    each_cli.apply(removing("a.md"))
    assert "a.md" in each_cli("review", small).stdout
    each_cli("review", "--reject", "all")
    host.options(review="risky")
    each_cli.apply(removing("b.md"), DREAM_PASS_REVIEW="all")
    assert contents(small) == before
    each_cli("review", "--accept", "all", small)
    assert contents(small).keys() == {"MEMORY.md", "a.md", "c.md"}


def test_lock_unlock_and_forget(each_cli, small):
    before = contents(small)
    each_cli("lock", "b.md", small)
    assert "\n  locked: true\n" in read(small, "b.md").partition("metadata:")[2]
    each_cli.apply(removing("b.md", "c.md"))
    each_cli("unlock", "b.md", small)
    assert contents(small)["b.md"] == before["b.md"]

    each_cli("forget", "a.md", exits=2)
    assert (small / "a.md").exists()
    each_cli("forget", "--yes", "a.md", small)
    assert not (small / "a.md").exists() and "a.md" not in read(small)

    forget, unlock, dream, lock = each_cli.runs()
    assert (forget["kind"], lock["kind"], unlock["kind"]) == ("forget", "lock", "lock")
    assert (actions(lock), actions(unlock)) == ({"b.md": "locked"}, {"b.md": "unlocked"})
    assert "b.md" in named_in(dream["refused"])


def test_a_backup_of_the_javascript_mod_is_a_legacy_run(cli, small):
    write(small / ".dream-backup" / "2026-03-01T10-00-00-000Z", {"a.md": "Old alpha.\n"})
    assert [run["kind"] for run in cli.runs()] == ["legacy"]


def test_a_model_dreams_through_the_api(each_cli, api, small):
    api.on(PLAN, removing("b.md"))
    done = each_cli("run", "--model", "some-model", "--deep", "--timeout", "300")
    assert not (small / "b.md").exists() and done.stderr
    assert {(request.model, request.body["stream"]) for request in api.requests} == {("some-model", True)}
    assert all(body in "".join(request.everything for request in api.requests) for body in ("Alpha.", "Gamma."))


def test_runs_that_write_nothing_are_logged_with_their_tokens(cli, api, small):
    before = contents(small)
    api.on(PLAN, removing("b.md"), Cut("{}"))
    cli("run", "--model", "some-model", "--dry-run")
    cli("run", "--model", "some-model", exits=1)
    api.on(PLAN, "{}")
    cli("run", "--model", "some-model", DREAM_PASS_DAILY_TOKENS="0")

    log = cli.json("log")

    assert [(run["status"], run["id"]) for run in log["runs"]] == [("unchanged", ""), ("failed", ""), ("preview", "")]
    spent = sum(run["tokens"]["input"] for run in log["runs"])
    assert spent == sum(tokens["input"] for tokens in log["days"].values()) > 0
    assert contents(small) == before


def test_a_model_needs_a_key_and_must_answer_in_time(cli, api, host, small):
    api.on(PLAN, Held(removing("b.md")))
    cli("run", "--model", "some-model", "--timeout", "1", exits=1)
    api.on(PLAN, removing("b.md"))
    del host.env["ANTHROPIC_API_KEY"]
    cli("run", "--model", "some-model", exits=1)
    assert (small / "b.md").exists()


@pytest.mark.skipif(os.name == "nt", reason="Ctrl+C is not a signal to one process there")
def test_ctrl_c_cancels(cli, api, host, small):
    before = contents(small)
    thinking = Held(removing("b.md"))
    api.on(PLAN, thinking)
    with subprocess.Popen(
        [*cli.command, "run", "--model", "some-model"],
        cwd=host.project,
        env=host.env | cli.env,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job inherits it ignored.
    ) as dream:
        thinking.wait()
        dream.send_signal(signal.SIGINT)
        assert dream.wait(PATIENCE) == 1
    assert contents(small) == before


def test_dream_pass_python_is_used_and_no_environment_is_built(host, small):
    cli = Shell(host, "hooks/run.py")
    cli("where")
    cli("where", exits=1, DREAM_PASS_PYTHON=str(host.scratch / "no-such-python"))
    assert list(host.scratch.rglob("pyvenv.cfg")) == []
