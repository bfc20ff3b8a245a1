"""A user with rules, and Claude's calls as the relay passes them on and as transcripts hold them."""

import json
from itertools import count
from pathlib import Path

from memory_core.relay.messages import Ruling
from tests.support.folders import transcript
from tests.support.front_ends import User

NPM = {"memory": "pnpm.md", "tool": "Bash", "match": "npm", "catches": ["npm i zod"], "spares": ["pnpm add zod"]}
_numbers = count()


class Ruled(User):
    WORDS = "Use pnpm, never npm."

    def add(self, *flags, file="pnpm", match="npm install"):
        shown = self.shell("rule", "add", file, "--tool", "Bash", "--match", match, *flags)
        assert shown.code == 0, shown.text
        return shown.text.split()[1]

    def has_run(self, command):
        transcript(self.folder.parent, "earlier", called(command))

    def plan(self, *flags, **plan):
        Path("plan.json").write_text(json.dumps(plan))
        return self.shell("run", "--plan", "plan.json", *flags)

    def offer(self, **changed):
        self.plan(rules=[NPM | changed])
        return self.offers[-1]["id"]

    @property
    def rules(self):
        return json.loads(self.shell("rule", "list", "--json").text)["rules"]

    @property
    def offers(self):
        return json.loads(self.shell("rule", "list", "--json").text)["offers"]

    def check(self, command="npm install zod", *, id="", tool="Bash", event=None, **facts):
        """`command` may be the tool's whole input."""
        given = {"command": command} if isinstance(command, str) else command
        call = {"id": id or f"call-{next(_numbers)}", "tool": tool, "input": given}
        return self.send({"kind": "check", **call, "cwd": str(Path.cwd()), **(event or {})}, **facts)

    def stopped(self, command="npm install zod", id="stopped", **event):
        """Make a call that a rule stops, and return how the relay tells of it with the next."""
        error = self.ruling(command, id=id, event=event).reason
        return {"just_failed": [{"id": id, "tool": "Bash", "input": {"command": command}, "error": error}], **event}

    def ruling(self, *arguments, **keywords):
        messages = self.check(*arguments, **keywords).messages
        return next((each for each in messages if isinstance(each, Ruling)), None)


def called(command, id=""):
    id = id or f"call-{next(_numbers)}"
    use = {"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}}
    return {"type": "assistant", "timestamp": "2026-09-01T12:00:00Z", "message": {"id": f"of-{id}", "content": [use]}}


ANSWERED = {"type": "assistant", "message": {"content": [{"type": "text", "text": "Done."}], "stop_reason": "end_turn"}}
