"""From a reply's proposed rules to offers: test the examples, replay the transcripts, and wait for the user."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from memory_core.base import failures
from memory_core.base.errors import DreamPassError
from memory_core.base.text import count, one_line
from memory_core.changes.runs import Notice, Run
from memory_core.claude.workspace import Workspace
from memory_core.folder import resolve
from memory_core.rules import book, following, matching, replay
from memory_core.rules.book import Rule
from memory_core.rules.pattern import MOST_ALTERNATIVES, Pattern
from memory_core.rules.proposed import Malformed, Proposed
from memory_core.store.folder import Store
from memory_core.store.waiting import preview

MOST_IN_A_REPLY = 20


@dataclass(frozen=True)
class Offered:
    offers: list[Rule] = field(default_factory=list)
    # The proposals that they come from.
    passed: list[Proposed] = field(default_factory=list)
    # Those that failed a test. One that the user has answered before is dropped without a word.
    refused: list[Notice] = field(default_factory=list)


def offer(
    workspace: Workspace, proposals: Sequence[Proposed | Malformed], run: Run | None = None, *, is_dry: bool = False
) -> Offered:
    """Call it once `run` has been committed, and outside the folder's lock. It never fails the run."""
    if not proposals:
        return Offered()
    try:
        offered = _tested(workspace, proposals, run)
        if offered.offers and not is_dry:
            book.update(workspace.folder, lambda old: old.adding(*offered.offers))
    except (DreamPassError, OSError) as error:
        return Offered(refused=[Notice(what="the proposed rules", why=failures.explain(error))])
    return offered


def keep_with_preview(workspace: Workspace, offered: Offered) -> None:
    """With their examples, so that they can be tested again when the preview is accepted."""
    preview.of(workspace.folder).set(rules=tuple(each.model_dump(mode="json") for each in offered.passed))


def previewed(workspace: Workspace) -> list[Proposed]:
    return [Proposed.model_validate(each) for each in preview.of(workspace.folder).load().rules]


def already_answered(workspace: Workspace) -> list[str]:
    """The memories that have a rule or an offer, or had one declined. A prompt can say that they need no other."""
    try:
        return sorted({rule.memory for rule in following.current(workspace.folder).rules if not rule.has_ended})
    except (DreamPassError, OSError):
        return []


def _tested(workspace: Workspace, proposals: Sequence[Proposed | Malformed], run: Run | None) -> Offered:
    known = [rule for rule in following.current(workspace.folder).rules if not rule.has_ended]
    names = _names(workspace, run)
    top = str(workspace.top or "")
    result = Offered()
    passed: list[Rule] = []
    origins: dict[str, Proposed] = {}
    for proposed in proposals[:MOST_IN_A_REPLY]:
        if isinstance(proposed, Malformed):
            result.refused.append(Notice(what="a rule", why=proposed.faults(top)[0]))
            continue
        proposed = proposed.as_meant(top)
        found = resolve.files_called(proposed.memory, names, workspace.folder)
        if len(found) != 1:
            result.refused.append(_refusal(proposed.memory, "there is no such memory"))
        elif faults := proposed.faults(top):
            result.refused.append(_refusal(proposed.memory, faults[0]))
        elif not any(_repeats(proposed, names[found[0]], rule, top) for rule in [*known, *passed]):
            pattern, widens = _joined(proposed, [rule for rule in known if rule.memory == names[found[0]]], top)
            passed.append(following.new_rule(workspace.folder, names[found[0]], pattern).but(widens=widens))
            origins[passed[-1].id] = proposed
    if len(proposals) > MOST_IN_A_REPLY:
        rest = count(len(proposals) - MOST_IN_A_REPLY, "more rule")
        result.refused.append(Notice(what=rest, why=f"one reply may propose {MOST_IN_A_REPLY}"))

    for rule, past in zip(passed, replay.replay(workspace, [rule.pattern for rule in passed]), strict=True):
        if replay.is_routine(past):
            why = f"it would fire on routine work ({past.caught:,} of {count(past.calls, 'call')})"
            result.refused.append(_refusal(rule.memory, why))
        else:
            corrected_in = run.session if run and run.kind == "save" else None
            result.offers.append(rule.but(replay=past, corrected_in=corrected_in))
            result.passed.append(origins[rule.id])
    return result


def _joined(proposed: Proposed, rules: Sequence[Rule], top: str) -> tuple[Pattern, str]:
    """One pattern for the proposal and a narrower rule that is on, and that rule's id. Else the proposal alone."""
    for rule in rules:
        old = rule.pattern
        asks_no_more = not proposed.having or (bool(old.having) and set(old.having) <= set(proposed.having))
        spares_no_more = set(proposed.unless) <= set(old.unless) and set(proposed.inside) >= set(old.inside)
        if not (rule.is_on and (old.tool, old.files) == (proposed.tool, proposed.files)):
            continue
        also = tuple(dict.fromkeys(each for each in (*proposed.also, *old.matches) if each != proposed.match))
        wider = proposed.but(also=also)
        if asks_no_more and spares_no_more and len(also) <= MOST_ALTERNATIVES and not wider.faults(top):
            return wider.pattern, rule.id
    return proposed.pattern, ""


def _names(workspace: Workspace, run: Run | None) -> dict[str, str]:
    """The memory that each name in a reply stands for, now that the run has been made."""
    store = Store.of(workspace)
    # The offer for a memory that is held shows once the user has accepted the memory.
    names = {name: name for item in store.inbox.load().items for name in item.subject.files}
    for changed in run.files if run else ():
        if run and run.status == "preview":
            names[changed.file] = changed.file
        names |= dict.fromkeys(changed.sources, changed.file)
    return names | {name: name for name in store.read().memories}


def _repeats(proposed: Proposed, memory: str, rule: Rule, top: str) -> bool:
    """A model words a pattern differently each time. It is new only if it catches something that the other does not."""
    if rule.pattern.key == proposed.key:
        return True
    if rule.memory != memory:
        return False
    pattern = rule.pattern.but(files=None) if rule.pattern.files == proposed.files else rule.pattern
    return all(matching.catches(pattern, proposed.call(example, top)) for example in proposed.catches)


def _refusal(memory: str, why: str) -> Notice:
    return Notice(what=f"a rule for {one_line(memory, 100)}", why=why)
