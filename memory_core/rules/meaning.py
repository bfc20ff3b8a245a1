"""Whether a memory still says what the user agreed to enforce.

Code cannot tell what a sentence means, only that it has changed. So a rule keeps digests of its memory's sentences
that name its words, and is suspended once one of those is gone. A merge, a split or a rename, and a rewrite whose
reply lists the memory in `rules_stand`, add a wording that counts as the same.
"""

from collections.abc import Iterable, Mapping, Sequence

from memory_core.base import sentences
from memory_core.base.patterns import regex
from memory_core.base.text import digest
from memory_core.changes.runs import ChangedFile
from memory_core.folder.snapshot import Note
from memory_core.folder.words import terms
from memory_core.rules.book import Rule, Wording
from memory_core.rules.pattern import Pattern
from memory_core.store.runs.history import History, Past

_WORDINGS_KEPT = 10
_WRAPPED = regex(r"(?<=[^\s.!?:])[ \t]*\n[ \t]*(?=[^\W\d]|`)")
_LIST_ITEM = regex(r"[-*+] ")
_KEEPING = {"merged", "added", "split", "renamed", "links"}


def wording(pattern: Pattern, text: str) -> Wording:
    return tuple(sorted({digest(" ".join(words)) for words in _naming(pattern, text)}))


def agreeing_to(rule: Rule, text: str) -> Rule:
    """The user has read this text, or something has vouched for it."""
    agreed = tuple(dict.fromkeys(filter(None, [*rule.agreed, wording(rule.pattern, text)])))
    return rule.but(agreed=agreed[-_WORDINGS_KEPT:], is_suspended=False)


def judged(rule: Rule, text: str, runs: Sequence[Past], history: History) -> Rule:
    """`text` is its memory now, and `runs` are those since the rule was last judged."""
    if not rule.agreed:
        return agreeing_to(rule, text)
    names = {rule.memory, *rule.former}
    for past in runs if not _stands(rule, text) else ():
        for changed in past.run.files:
            if changed.file in names and _keeps_rules(changed):
                origins = {changed.file, *changed.sources}
                copies = history.copies(past.run, origins)
                if any(_stands(rule, copies.get(("before", name), "")) for name in origins & names):
                    rule = _vouched_for(rule, copies.get(("after", changed.file)))
    return rule.but(is_suspended=not _stands(rule, text))


def handed_on(rule: Rule, removed: str, memories: Mapping[str, Note], listed: Iterable[str]) -> Rule | None:
    """The rule, at the memory that stays when a dream removes its own as a duplicate. None if there is no such memory.

    It stays on if that memory has the same words in the same order, or if the plan `listed` either in `rules_stand`.
    """
    own = _naming(rule.pattern, removed)
    wanted, listed = terms(Note("", removed).body), set(listed)
    rivals = [name for name, note in memories.items() if _naming(rule.pattern, note.text)]

    def says_the_same(name: str) -> bool:
        theirs = _naming(rule.pattern, memories[name].text)
        return bool(own) and all(any(_is_within(words, other) for other in theirs) for words in own)

    def share(name: str) -> float:
        return len(wanted & terms(memories[name].body)) / max(len(wanted), 1)

    def is_vouched_for(name: str) -> bool:
        return says_the_same(name) or not listed.isdisjoint([name, rule.memory])

    heir = max(rivals, key=lambda name: (name in listed, says_the_same(name), share(name)), default=None)
    if heir is None or not (is_vouched_for(heir) or share(heir) > 0.5):
        return None
    moved = rule.but(memory=heir, former=(*rule.former, rule.memory), has_ended=False)
    if is_vouched_for(heir) and (not rule.agreed or _stands(rule, removed)):
        return agreeing_to(moved, memories[heir].text)
    return moved.but(agreed=rule.agreed or (wording(rule.pattern, removed),), is_suspended=True)


def _keeps_rules(changed: ChangedFile) -> bool:
    is_a_new_memory = changed.action == "added" and not changed.sources
    return changed.file in changed.rules_stand or (changed.action in _KEEPING and not is_a_new_memory)


def _vouched_for(rule: Rule, text: str | None) -> Rule:
    if text is None:
        return rule
    if not wording(rule.pattern, text):  # No sentence names its words any more, so there is none left to watch.
        return rule.but(agreed=())
    return agreeing_to(rule, text)


def _stands(rule: Rule, text: str) -> bool:
    now = set(wording(rule.pattern, text))
    return not rule.agreed or any(now.issuperset(earlier) for earlier in rule.agreed)


def _naming(pattern: Pattern, text: str) -> list[list[str]]:
    """The sentences that name one of the pattern's words. Each is given as its words, so that layout does not count."""
    note, named = Note("", text), terms(pattern.words)
    found, lead_in = [], ""
    for sentence in sentences.split(_WRAPPED.sub(" ", note.body.strip() or note.description)):
        is_item = _LIST_ITEM.match(sentence)
        if named & terms(sentence):
            # Under "Never use:", an item means the opposite of what it does under "Always use:".
            found.append(f"{lead_in} {sentence}" if is_item else sentence)
        if not is_item:
            lead_in = sentence if sentence.rstrip("*").endswith(":") else ""
    return ["".join(each if each.isalnum() else " " for each in sentence.casefold()).split() for sentence in found]


def _is_within(words: Sequence[str], longer: Sequence[str]) -> bool:
    rest = iter(longer)
    return all(word in rest for word in words)
