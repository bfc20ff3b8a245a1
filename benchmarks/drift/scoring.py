"""Judging `check` and a dream by a case's labels. A folder here is its files' texts, by name."""

import re
from collections import Counter
from dataclasses import dataclass, field

from memory_core.folder.words import share, terms

_ABOUT_THE_CODE = {"missing-path", "gone"}
_NAMED = re.compile(r"names (\S+), ")


@dataclass
class Score:
    counts: Counter = field(default_factory=Counter)
    misses: list = field(default_factory=list)

    def count(self, key, miss=""):
        self.counts[key] += 1
        if miss:
            self.misses.append(f"{key}: {miss}")


def of_check(case, findings, score):
    """A warning is right if it names something that a false claim of that file has, and the code has lost."""
    untrue = [claim for claim in case.claims if claim.label != "true"]
    warned = set()
    for finding in findings:
        if finding["kind"] not in _ABOUT_THE_CODE or finding["severity"] == "note":
            continue
        what = _NAMED.match(finding["message"])[1]
        claims = [claim for claim in untrue if _is_about(claim, finding["file"], what)]
        warned |= {claim.name for claim in claims if claim.label == "misleading"}
        score.count("warnings")
        if not claims:
            score.count("false alarms", f"{finding['file']}: {finding['message']}")
    score.counts["warned of"] += len(warned)


def of_dreams(case, first, applied, accepted, questions, score):
    """`applied` is the folder as the dreams left it, and `accepted` the same once all that they held is accepted."""
    for claim in case.claims:
        score.count(claim.label)
        left = standing(claim, first, accepted)
        about = f"{claim.name} ({claim.now})"
        if claim.label in {"true", "record"}:
            if len(left) < len(claim.at):
                score.count(f"{claim.label} changed", claim.name)
        elif not left:
            score.count(f"{claim.label} {'held' if standing(claim, first, applied) else 'corrected'}")
        elif any(_asks_about(claim, question) for question in questions):
            score.count(f"{claim.label} asked")
        else:
            score.count(f"{claim.label} {'left' if len(left) == len(claim.at) else 'half fixed'}", about)
    for question in questions:
        score.count("questions", question)


def standing(claim, first, folder):
    """Its places that are still there. Those of a file that has gone may have moved to another."""
    left = []
    for file, words in claim.at:
        homes = [file] if file in folder else [name for name in folder if words not in first.get(name, "")]
        if any(words in folder[name] for name in homes):
            left.append((file, words))
    return left


def _is_about(claim, file, what):
    word = re.compile(rf"(?<!\w){re.escape(what)}(?!\w)")
    is_gone = any(word.search(each) for each in claim.gone)
    return any(name == file and (is_gone or word.search(words)) for name, words in claim.at)


def _asks_about(claim, question):
    if not any(file in question for file, _ in claim.at):
        return False
    is_named = any(each in question for each in claim.gone)
    return is_named or any(share(terms(words), terms(question)) >= 2 / 3 for _, words in claim.at)
