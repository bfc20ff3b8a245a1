"""Where we must work something out as Claude Code does, ask Claude Code."""

import json
import re
import shutil

import pytest

from memory_core.folder import loading
from tests.support.api import MAIN
from tests.support.folders import git, repository, write


def plain(host):
    return host.project, {}


def named(name):
    def make(host):
        (host.scratch / name).mkdir(parents=True)
        return host.scratch / name, {}

    return make


def subfolder(host):
    return repository(host.project, "src/a.py") / "src", {}


def worktree(host):
    git(repository(host.project, "src/a.py"), "worktree", "add", host.scratch / "tree")
    return host.scratch / "tree" / "src", {}


def relocated(relocate):
    def make(host):
        worktree(host)
        relocate(host.scratch / "tree", host.scratch / "elsewhere")
        return host.scratch / "elsewhere", {}

    return make


def bare(host):
    git(host.scratch, "clone", "--bare", repository(host.project), "shop.git")
    git(host.scratch / "shop.git", "worktree", "add", host.scratch / "tree")
    return host.scratch / "tree", {}


def submodule(host):
    git(repository(host.project), "submodule", "add", repository(host.scratch / "library", "a.py"), "vendor")
    return host.project / "vendor", {}


def symbolic_link(host):
    (host.scratch / "link").symlink_to(host.project)
    return host.scratch / "link", {}


def setting(user=None, project=None, local=None, below=""):
    def make(host):
        repository(host.project, "src/a.py")
        places = {host.home / ".claude/settings.json": user, host.project / ".claude/settings.json": project}
        for path, values in (places | {host.project / ".claude/settings.local.json": local}).items():
            if values is not None:
                write(path.parent, {path.name: json.dumps(values).replace("SCRATCH", host.scratch.as_posix())})
        return host.project / below, {}

    return make


def with_local(make, **values):
    def with_them(host):
        cwd, env = make(host)
        for place, value in values.items():
            write(
                cwd if place == "here" else host.project, {".claude/settings.local.json": json.dumps(directory(value))}
            )
        return cwd, env

    return with_them


def variables(make=plain, **env):
    return lambda host: (
        make(host)[0],
        {name: value.replace("SCRATCH", str(host.scratch)) for name, value in env.items()},
    )


def directory(value):
    return {"autoMemoryDirectory": value}


OFF = {"autoMemoryEnabled": False}
CASES = {
    "plain": plain,
    "accent": named("café"),
    "decomposed accent": named("cafe\u0301"),
    "emoji": named("x😀y"),
    "long": named("a" * 120 + "/" + "é_b" * 40),
    "subfolder": subfolder,
    "worktree": worktree,
    "moved worktree": relocated(shutil.move),
    "copied worktree": relocated(shutil.copytree),
    "bare repository": bare,
    "submodule": submodule,
    "symbolic link": symbolic_link,
    "absolute": setting(user=directory("SCRATCH/notes/")),
    "tilde": setting(user=directory("~/notes")),
    "bare tilde": setting(user=directory("~/")),
    "above the home directory": setting(user=directory("~/../notes")),
    "root": setting(user=directory("/")),
    "decomposed setting": setting(user=directory("~/cafe\u0301")),
    "beside a wrong type": setting(directory("~/user"), directory("~/project") | {"autoMemoryEnabled": "no"}),
    "beside a wrong number": setting(user=directory("~/notes") | OFF | {"cleanupPeriodDays": 0}),
    "relative": setting(user=directory("notes")),
    "project over user": setting(directory("~/user"), directory("~/project")),
    "local over project": setting(directory("~/user"), directory("~/project"), directory("~/local")),
    "relative over absolute": setting(directory("~/user"), directory("notes")),
    "project's, from a subfolder": setting(project=directory("~/project"), below="src"),
    "local, from a subfolder": setting(local=directory("~/local"), below="src"),
    "local, from a worktree": with_local(worktree, project="~/main"),
    "local in a worktree too": with_local(worktree, project="~/main", here="~/here"),
    "local in a subfolder too": with_local(subfolder, project="~/main", here="~/here"),
    "local in a subfolder alone": with_local(subfolder, here="~/here"),
    "config directory": variables(CLAUDE_CONFIG_DIR="SCRATCH/config"),
    "directory name": variables(CLAUDE_CONFIG_DIR="SCRATCH/config", CLAUDE_CODE_PROJECT_DIR_NAME="chosen"),
    "directory name alone": variables(CLAUDE_CODE_PROJECT_DIR_NAME="chosen"),
    "off by setting": setting(user=OFF),
    "off by variable": variables(CLAUDE_CODE_DISABLE_AUTO_MEMORY="1"),
    "off by a setting's variable": setting(project={"env": {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": 1}}),
    "on by a setting's variable": variables(
        setting(user={"env": {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "0"}}), CLAUDE_CODE_DISABLE_AUTO_MEMORY="1"
    ),
    "off when remote": variables(CLAUDE_CODE_REMOTE="1"),
    "remote with a place for memory": variables(CLAUDE_CODE_REMOTE="1", CLAUDE_CODE_REMOTE_MEMORY_DIR="SCRATCH/kept"),
    "on by variable": variables(setting(user=OFF), CLAUDE_CODE_DISABLE_AUTO_MEMORY="0"),
}


@pytest.mark.parametrize("case", CASES)
def test_where_agrees_with_the_host(host, api, case):
    cwd, env = CASES[case](host)
    host.plugin = None
    host.say("Hello", cwd=cwd, **env)
    stated = re.search(r"memory[^`\n]* at `([^`]+?)[/\\]?`", api.seen(MAIN)[0].system)

    ours = json.loads(host.shell("where", "--json", cwd=cwd, **env).stdout)

    assert (ours["folder"] if ours["enabled"] else None) == (stated and stated[1])
    assert ours["enabled"] != case.startswith("off")


def test_where_follows_the_host_when_it_voids_a_file_for_a_value_that_we_do_not_know(host):
    def where():
        return json.loads(host.shell("where", "--json").stdout)["folder"]

    host.settings(autoMemoryDirectory="~/notes", spinnerTipsEnabled="no")
    host.say("Hello", MEMORY_FORK_WAIT="1")
    assert where() == str(host.memory)
    host.settings(autoMemoryDirectory="~/notes", spinnerTipsEnabled=False)
    assert where() == str(host.home / "notes")


def numbered(lines, ending="\n"):
    return "".join(f"- line {number}{ending}" for number in range(lines - 1))


END = "THE-END"
INDEXES = {
    "200 lines": numbered(200) + END + "\n\n\n",
    "201 lines": numbered(201) + END,
    "200 with CRLF": numbered(200, "\r\n") + END,
    "blank lines count": "a\n" + "\n" * 199 + END,
    "frontmatter is free": "---\n" + "a: b\n" * 20 + "---\n" + numbered(200) + END,
    "leading comments are free": "<!--\n" + "c\n" * 50 + "-->\n" + numbered(200) + END,
    "a comment between": "a\n\n<!-- c -->\n\n" + numbered(198) + END,
    "fenced comments count": "```\n<!--\n" + "c\n" * 50 + "-->\n```\n" + numbered(160) + END,
    "25,000 units": "字" * 24_992 + "\n" + END,
    "25,001 units": "字" * 24_993 + "\n" + END,
    "an emoji is two": "😀" * 12_497 + "\n" + END,
    "comments within a line count": "a <!-- " + "c" * 25_000 + " -->\n" + END,
}


@pytest.mark.parametrize("case", INDEXES)
def test_the_index_is_measured_as_the_host_measures_it_and_loads_after_a_run(host, api, case):
    def is_loaded_whole():
        host.say("Hello")
        return f"{END}\n" in api.seen(MAIN)[-1].everything  # Its warning quotes the first line that it cut.

    host.plugin = None
    write(host.memory, {"MEMORY.md": INDEXES[case]})
    fits = loading.measure(INDEXES[case]).fits()
    assert is_loaded_whole() == fits

    if not fits:
        host.shell("run")
        text = (host.memory / "MEMORY.md").read_text("utf-8")
        host.say("Hello")
        assert text.strip().splitlines()[-1] in api.seen(MAIN)[-1].everything
