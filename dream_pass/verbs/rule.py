"""`rule add`, `rule list`, `rule test`, `rule pause` and `rule remove`."""

import re
from typing import Any

from dream_pass.verbs import Call, Output
from memory_core.actions import rules
from memory_core.actions.rules import Listed
from memory_core.base.errors import UsageError
from memory_core.base.text import count
from memory_core.rules import enforcing, wording
from memory_core.rules.book import Action, Rule, conversation_of
from memory_core.rules.enforcing import Placed
from memory_core.rules.pattern import is_known_tool
from memory_core.rules.replay import is_routine
from memory_core.screen.rules import action_of, history


def add(
    call: Call, file: str, tool: str, match: str, action: Action, also: str, having: str, unless: str, files: str | None
) -> Output:
    lists = {"also": _items(also), "with": _items(having), "unless": _items(unless)}
    pattern = rules.pattern_of({"tool": tool, "match": match, "files": files, **lists})
    rule, replay = rules.add(call.workspace, file, pattern, action)
    rows = [wording.answered(rule), *wording.replayed(replay)]
    if is_routine(replay):
        rows.append(f"That looks like routine work. To take it back: {call.command(f'rule remove {rule.id}')}")
    if not is_known_tool(pattern.tool) and not replay.caught:
        rows.append(f"Check that {pattern.tool} is the tool's exact name. An MCP tool's is mcp__SERVER__TOOL.")
    return Output("\n".join(rows))


def list_(call: Call, as_json: bool) -> Output:
    listed = rules.listed(call.workspace)
    offers = enforcing.offers(call.workspace)
    if as_json:
        return Output.of_json({"rules": list(map(_json, listed)), "offers": list(map(_offer, offers))})
    rows = []
    for each in listed:
        rule = each.placed.rule
        rows.append(f"{rule.id}  {rule.memory} ({action_of(each.placed)}): {rule.pattern.label}")
        if {call.workspace.session, conversation_of(call.workspace.session, "")} & set(rule.quiet_in):
            rows.append("  It is quiet for the rest of this conversation.")
        rows += [f"  {row}" for row in history(each)]
    if not listed:
        rows.append(f"No rule is on. To add one: {call.command('rule add FILE --tool T --match TEXT')}")
    rows += [wording.now(each.rule, "suspended") for each in offers if each.rule.is_suspended]
    for path in rules.damaged_copies(call.workspace):
        rows.append(
            f"The rules in {path} are not enforced, since that file was damaged. Add them again, then delete it."
        )
    if offers:
        rows.append(f"{count(len(offers), 'rule waits', 'rules wait')} for your answer: {call.command('review')}")
    return Output("\n".join(rows))


def test(call: Call, rule_id: str, as_json: bool) -> Output:
    rule, replay = rules.try_out(call.workspace, rule_id)
    if as_json:
        return Output.of_json(
            _fields(rule) | replay.model_dump(mode="json", exclude={"examples": {"__all__": {"session"}}})
        )
    return Output("\n".join([f"{rule.id}  {rule.memory}: {rule.pattern.label}", *wording.replayed(replay)]))


def pause(call: Call, rule_id: str) -> Output:
    if call.host is None:
        raise UsageError(f"A rule is paused for one conversation. Type this there: /dream rule pause {rule_id}")
    rule = rules.pause(call.workspace, rule_id)
    return Output(f"Rule {rule.id} for {rule.memory} is quiet for the rest of this conversation.")


def remove(call: Call, rule_id: str) -> Output:
    return Output(wording.answered(rules.answer(call.workspace, rule_id, "no")))


def _items(text: str) -> list[str]:
    """Commas separate them, but for those in a glob's braces."""
    return [item.strip() for item in re.split(r",(?![^{}]*\})", text) if item.strip()]


def _fields(rule: Rule) -> dict[str, Any]:
    return {"id": rule.id, "memory": rule.memory, **rule.pattern.model_dump(mode="json")}


def _offer(placed: Placed) -> dict[str, Any]:
    return _fields(placed.rule) | {"suspended": placed.rule.is_suspended}


def _json(listed: Listed) -> dict[str, Any]:
    shown = {"at", "call", "is_subagent", "outcome", "instead"}
    return _fields(listed.placed.rule) | {
        "action": listed.placed.rule.answer,
        "fired": listed.fired.times,
        "outcomes": listed.fired.outcomes,
        "firings": [firing.model_dump(mode="json", include=shown) for firing in listed.fired.latest],
        "everywhere": listed.placed.promoted_words is not None,
    }
