"""We read the instructions that Claude Code loads and no others. Each case is put to the host, and then to us."""

import json
import re

import pytest

from memory_core.claude.locate import Location
from memory_core.claude.options import Options
from memory_core.claude.workspace import Workspace
from tests.support import tools
from tests.support.api import MAIN, PLAN, Tool
from tests.support.folders import fill, git, repository, write
from tests.support.host import eventually

USERS = "home/.claude/settings.json"
PROJECTS = "project/.claude/settings.json"


def deny(*paths):
    return {"permissions": {"deny": [f"Read({path})" for path in paths]}}


def empty(names):
    return {f"project/{name}": "" for name in names.split()}


def importing(names):
    return {"project/CLAUDE.md": " ".join(f"@{name}" for name in names.split())} | empty(names)


def link(name, target):
    def make(host):
        (host.project / name).parent.mkdir(parents=True, exist_ok=True)
        (host.project / name).symlink_to(host.scratch / target)

    return make


MARKDOWN = """---
note: <<header>> @header.md
---
@1.md

<!-- <<block>> @block.md -->

Text <!-- <<inline>> @inline.md --> goes on.

<!--
<<long>>

--> <<tail>> @tail.md <!-- <<second>> -->

```
<!-- <<fenced>> --> @fenced.md
```

    @indented.md

`@span.md` (@brackets.md) @stop.md. **@bold.md** _@slanted.md_ @part.md#x @key.pem @plain @~/out.md @~/.claude/mine.md

- <!-- <<item>> -->
    - @nested.md
"""
IMPORTED = (
    "header.md block.md inline.md tail.md fenced.md indented.md span.md brackets.md stop.md bold.md slanted.md"
    " part.md key.pem plain nested.md"
)
RULES = (
    "./private/** any.md /top.md /SCRATCH/project/abs/** folder slash/ CASE.md k*.md !k2.md {l,m}.md n/x.md o/*"
    " w[0-9].md **/z.md target.md named.md shut !shut/open.md p\\(1\\)"
)
RULED = (
    "private/a.md s/private/a.md any.md s/any.md top.md s/top.md abs/a.md s/folder/a.md slash/a.md s/slash case.md"
    " k1.md k2.md l.md n/x.md s/n/x.md o/p/x.md w1.md wx.md s/z.md shut/open.md p(1)/x.md asked.md"
)
MINE = {"home/.claude/CLAUDE.md": "@~/mine.md", "home/mine.md": "", "home/.claude/rules/r.md": ""}
# The files, where Claude Code starts, and whatever else must be done first.
CASES = {
    "AGENTS.md": (
        empty("AGENTS.md .claude/AGENTS.md src/AGENTS.md AGENTS.local.md .claude/rules/r.md")
        | {"AGENTS.md": "", "home/.claude/AGENTS.md": ""},
        "project/src",
    ),
    "AGENTS.md beside the user's own": (MINE | {"home/p/AGENTS.md": ""}, "home/p"),
    "AGENTS.md beside CLAUDE.local.md": (empty("AGENTS.md CLAUDE.local.md"), "project"),
    "AGENTS.md beside what is withheld": (
        empty("AGENTS.md CLAUDE.md CLAUDE.local.md .claude/AGENTS.md")
        | {USERS: deny("CLAUDE.md") | {"claudeMdExcludes": ["**/*.local.md", "**/.claude/AGENTS.md"]}},
        "project",
    ),
    "above the repository": (
        empty("AGENTS.md in.md")
        | dict.fromkeys(["up.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules/r.md"], "")
        | {"CLAUDE.md": "@up.md @project/in.md", USERS: deny("CLAUDE.local.md")},
        "project",
    ),
    "comments and imports": (
        empty(IMPORTED + " .claude/rules/capitals.MD")
        | {f"project/{level}.md": f"@{level + 1}.md" for level in range(1, 7)}
        | {"project/CLAUDE.md": MARKDOWN, "home/out.md": "", "home/.claude/mine.md": ""},
        "project",
    ),
    "imports from a subfolder": (importing("x.md src/y.md"), "project/src"),
    "imports that the user let out": (
        importing("x.md")
        | {"home/.claude.json": {"projects": {"SCRATCH/project": {"hasClaudeMdExternalIncludesApproved": True}}}},
        "project/src",
    ),
    "deny rules": (
        importing(RULED)
        | empty("target.md other.md")
        | {"project/CLAUDE.local.md": "@link.md @named.md", PROJECTS: deny(*RULES.split())}
        | {USERS: {"permissions": {"deny": ["Read(!any.md)", "Read(/k2.md)"], "ask": ["Read(asked.md)"]}}},
        "project",
        link("link.md", "project/target.md"),
        link("named.md", "project/other.md"),
    ),
    "deny rules from a subfolder": (
        empty("src/x.md src/y.md src/z.md")
        | {"project/src/CLAUDE.md": "@x.md @y.md @z.md", PROJECTS: deny("x.md")}
        | {"project/.claude/settings.local.json": deny("/src/y.md", "/z.md")},
        "project/src",
    ),
    "no reading at all": (MINE | importing("x.md") | {"CLAUDE.md": "", USERS: deny("*")}, "project"),
    "claudeMdExcludes": (
        MINE
        | importing("x.md y.md")
        | empty(".claude/rules/r.md .claude/rules/s.md CLAUDE.local.md")
        | {PROJECTS: {"claudeMdExcludes": ["**/{r,x}.md", "y.md", "SCRATCH/project/.claude", "SCRATCH/*/mine.md"]}},
        "project",
    ),
    "links out of the project": (
        dict.fromkeys(["out/a.md", "out/b.md", "out/rules/c.md"], ""),
        "project",
        link("CLAUDE.md", "out/a.md"),
        link(".claude/rules/b.md", "out/b.md"),
        link(".claude/rules/shared", "out/rules"),
    ),
    "a worktree inside the project": (
        empty("CLAUDE.md CLAUDE.local.md .claude/rules/r.md") | {"CLAUDE.md": ""},
        "project/.claude/worktrees/w",
        lambda host: git(host.project, "worktree", "add", ".claude/worktrees/w"),
    ),
    "switched off": (MINE | importing("x.md") | {USERS: {"env": {"CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1"}}}, "project"),
}


def lay_out(host, files):
    """Each file that is not JSON ends with its own name, as a mark."""
    repository(host.project, "src/a.py")
    for name, content in files.items():
        text = json.dumps(content) if isinstance(content, dict) else f"{content}\n\n<<{name}>>\n"
        write(host.scratch, {name: text.replace("SCRATCH", host.scratch.as_posix())})


def marks(text):
    return set(re.findall(r"<<([^<>\n]+)>>", text))


@pytest.mark.parametrize("case", CASES)
def test_a_shell_reads_what_the_host_loads(host, api, monkeypatch, case):
    files, where, *steps = CASES[case]
    lay_out(host, files)
    for step in steps:
        step(host)
    host.plugin = None
    host.say("Hello", cwd=host.scratch / where)
    monkeypatch.setenv("HOME", str(host.home))

    workspace = Workspace(Location(host.memory, ""), Options(), host.scratch / where, host.home / ".claude")

    loaded = marks(api.seen(MAIN)[0].everything)
    if tools.IS_OLDEST and case == "comments and imports":  # It takes a full stop for part of the name.
        loaded.add("project/stop.md")
    assert marks("\n".join(workspace.instructions.values())) == loaded
    assert bool(loaded) != (case == "switched off")


def test_a_dream_is_shown_what_the_conversation_was(host, api):
    """Only the host knows of a rule on its command line. A subagent's shorter list takes nothing away."""
    later = "project/.claude/rules/later.md"
    lay_out(
        host,
        empty("open.md private/notes.md")
        | dict.fromkeys([later, "project/.claude/rules/private/later.md"], "---\npaths: src/**\n---")
        | {"project/AGENTS.md": "@open.md @private/notes.md\n\n<!-- <<comment>> -->"},
    )
    fill(host.memory, a="Alpha.", b="Beta.")
    api.on(MAIN, Tool("Agent", {"description": "Look", "prompt": "Look.", "subagent_type": "Explore"}), "Done.")
    talk = host.conversation("--disallowedTools", "Read(./private/**)")
    talk.say("Hello")

    talk.send("/dream")

    loaded = marks(api.seen(MAIN)[0].everything)
    assert loaded == {"project/AGENTS.md", "project/open.md"}
    assert marks(eventually(lambda: api.seen(PLAN))[0].prompt) == loaded | {later}


def test_a_shell_keeps_to_an_organisations_rules_once_a_conversation_has_told_of_them(host, api):
    lay_out(host, importing("open.md hr.md"))
    fill(host.memory, a="Alpha.", b="Beta.")
    host.say("Hello", "--managed-settings", json.dumps(deny("hr.md")), MEMORY_FORK_WAIT="1")

    host.shell("run", "--model", "some-model")

    assert marks(api.seen(PLAN)[0].prompt) == {"project/CLAUDE.md", "project/open.md"}
