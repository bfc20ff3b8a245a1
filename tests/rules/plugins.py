"""A second plugin, which watches ours from outside."""

import json

from tests.support.folders import write


def small_plugin(directory, body):
    """`body` is what its `register` does with `on`."""
    files = {
        ".claude-plugin/plugin.json": json.dumps({"name": directory.name}),
        "hooks/hooks.json": json.dumps({"modules": ["./register.ts"]}),
        "hooks/register.ts": f"export const register = on => {{\n{body}\n}}\n",
    }
    return write(directory, files)
