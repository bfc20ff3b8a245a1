"""A saver or a dreamer in a process of its own: `python -m tests.store.worker FOLDER ROLE NAME`."""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

from dream_pass import dream
from dream_pass.plan import Plan
from memory_core.base.errors import BusyError
from memory_core.changes.change import Change, Proposal
from memory_core.changes.checks import CheckContext
from memory_core.changes.runs import Run
from memory_core.claude.locate import Location
from memory_core.claude.options import Options
from memory_core.claude.workspace import Workspace
from memory_core.store.apply import apply_proposal
from memory_core.store.commit.disk import Disk
from memory_core.store.folder import Store
from tests.support.folders import memory

SAVES = 10
PAIRS = 6


def saver(folder, name):
    for number in range(SAVES):
        change = Change(kind="added", file=f"{name}-{number}.md", content=memory(name, f"Saved by {name}."))
        apply_proposal(Store(folder), Proposal(changes=(change,)), CheckContext("save"), Run(kind="save"))


def dreamer(folder, name):
    """Two of these merge the same pairs in opposite directions."""
    other = "right" if name == "left" else "left"
    for number in range(PAIRS):
        content = memory(name, f"left-fact-{number} right-fact-{number}")
        plan = Plan.model_validate(
            {"merged": [{"into": f"{name}{number}.md", "from": [f"{other}{number}.md"], "content": content}]}
        )
        while True:
            with suppress(BusyError):
                dream.apply(Workspace(Location(folder, ""), Options()), plan)
                break


def victim(folder, moves):
    """Removes three memories, and is killed outright after so many renames."""

    class Doomed(Disk):
        left = int(moves)

        def move(self, source, target):
            super().move(source, target)
            self.left -= 1
            if not self.left:
                os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))

    store = Store(folder, Doomed())
    plan = Plan.model_validate({"removed": [{"file": f"{name}.md"} for name in "abc"]})
    with store.lease():
        apply_proposal(store, plan.proposal(store.read().notes), CheckContext("dream"), Run(kind="dream"))


if __name__ == "__main__":
    {"saver": saver, "dreamer": dreamer, "victim": victim}[sys.argv[2]](Path(sys.argv[1]), sys.argv[3])
