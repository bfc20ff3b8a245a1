"""Have the pinned Claude Code write out its API's types, for tsc. They are its own, and are never committed."""

import shutil
import tempfile
from pathlib import Path

from tests.support.api import MAIN, StandIn
from tests.support.host import Host
from tests.support.tools import ROOT


def main():
    target = ROOT / ".claude-plugin" / "types" / "claude-code" / "index.d.ts"
    shutil.rmtree(target.parents[1], ignore_errors=True)
    target.parent.mkdir(parents=True)
    api = StandIn()
    with tempfile.TemporaryDirectory() as scratch:
        host = Host(Path(scratch), api, plugin=None)

        def copy_while_it_runs(_):
            shutil.copy(next(host.scratch.rglob("claude-code.d.ts")), target)
            return "Done."

        api.on(MAIN, copy_while_it_runs)
        host.say("/plugin-authoring")
    api.close()
    assert target.is_file(), "Claude Code wrote no types"


if __name__ == "__main__":
    main()
