"""The relay's sieve, run in Node on the sieves that Python builds: it may hide no call that a rule would catch."""

import json
import shutil
import subprocess

import pytest

from benchmarks.rules import corrections
from memory_core.llm import replies
from memory_core.relay import sieves
from memory_core.rules import matching
from memory_core.rules.book import Rule
from memory_core.rules.pattern import Call, Pattern
from memory_core.rules.proposed import Proposed
from memory_fork.reply import Save
from tests.rules.examples import CAUGHT, TOP, call_of
from tests.support.tools import NODE, ROOT

_SIFT = """
const relay = require(process.argv[1])
const calls = JSON.parse(require('fs').readFileSync(0, 'utf8'))
const passes = ([sieves, tool, input]) =>
  relay.sift(sieves, tool, input, relay.needsDirectory(sieves, tool, input) ? process.argv[2] : "").length > 0
console.log(JSON.stringify(calls.map(passes)))
"""


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    sources = tmp_path_factory.mktemp("sieve")
    for name in ("sieve.ts", "protocol.ts"):
        shutil.copy(ROOT / "hooks" / name, sources)
    tsc = NODE / "node_modules" / "typescript" / "bin" / "tsc"
    subprocess.run(["node", tsc, "sieve.ts", "--module", "commonjs", "--target", "es2022"], cwd=sources, check=True)
    return sources / "sieve.js"


def passing(compiled, examples, directory=""):
    calls = []
    for pattern, call in examples:
        rule = Rule(id="r1", memory="a.md", pattern=Pattern.model_validate(pattern))
        made = call if isinstance(call, Call) else call_of(rule.pattern, call)
        calls.append([[each.model_dump() for each in sieves.of(rule)], made.tool, made.input])
    command = ["node", "-e", _SIFT, compiled, directory]
    done = subprocess.run(command, input=json.dumps(calls), capture_output=True, text=True, check=True)
    return [example for example, passes in zip(examples, json.loads(done.stdout), strict=True) if passes]


def test_every_call_that_is_caught_passes(compiled):
    assert passing(compiled, CAUGHT) == CAUGHT


def test_so_does_every_call_of_the_benchmark_that_a_recorded_proposal_catches(compiled):
    recorded = json.loads((corrections.HERE / "recordings.json").read_text("utf-8"))
    examples = []
    for correction in corrections.load("tuning"):
        for proposal in replies.parse(recorded[correction.id]["writer-1"]["reply"], Save).rules:
            if isinstance(proposal, Proposed):
                pattern = proposal.as_meant(TOP).pattern
                calls = [Call(each["tool"], each["input"], TOP) for each in correction.breaks]
                examples += [(pattern, call) for call in calls if matching.catches(pattern, call)]
    assert len(examples) > 300 and passing(compiled, examples) == examples


def test_a_path_may_be_in_the_directory_that_a_command_runs_in(compiled):
    examples = [
        ({"tool": "Edit", "match": "data/raw/"}, "sed -i 1d a.csv"),
        ({"tool": "Bash", "match": "rm", "with": ["data/raw/*"]}, "rm a.csv"),
        ({"tool": "Bash", "match": "mogrify*data/*"}, "mogrify a.jpg"),
    ]
    assert (passing(compiled, examples, "/data/raw"), passing(compiled, examples, "/src")) == (examples, [])


def test_a_call_without_the_words_does_not_pass(compiled):
    examples = [
        ({"tool": "Bash", "match": "npm install"}, "pnpm install"),
        ({"tool": "Bash", "match": "npm install"}, "npm test"),
        ({"tool": "Bash", "match": "git push", "with": ["--force"]}, "git push"),
        ({"tool": "Edit", "match": "generated/"}, {"file_path": "/a.ts", "new_string": "generated"}),
        ({"tool": "Edit", "match": "*.py", "with": ["print("]}, {"file_path": "/a.py", "new_string": "log()"}),
        ({"tool": "Edit", "match": "generated/"}, "cat generated/a.ts"),
        ({"tool": "Edit", "match": "generated/"}, "sed -i s/a/b/ src/a.ts"),
        ({"tool": "Edit", "match": "*.py", "with": ["print("]}, "sed -i s/a/b/ a.py"),
        ({"tool": "mcp__db__query", "match": "delete from"}, {"sql": "select 1 from a"}),
    ]
    assert passing(compiled, examples) == []
