"""One case from start to end: dreams until every memory has been read, then deep dreams to see what they wear away."""

import re
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.months import scoring
from benchmarks.months.product import Product
from tests.support.api import PLAN, SURVEY, StandIn

_MOST_DREAMS = 6
# As today's product words it, and as release 0.1.0 does.
_CLEAN_UP = re.compile(r"^a clean-up:|the plan removes \d+ of")


@dataclass
class Score:
    counts: Counter = field(default_factory=Counter)
    misses: list = field(default_factory=list)
    # The folder as the dreams that read it left it, once what they held is accepted.
    cleaned: dict = field(default_factory=dict)


class UnansweredError(Exception):
    pass


def replayed(case, plugin, recording, wear_dreams=0):
    api = StandIn()
    api.on(PLAN, recording)
    api.on(SURVEY, recording)
    try:
        variables = {"ANTHROPIC_BASE_URL": api.url, "ANTHROPIC_API_KEY": "not-a-key"}
        return scored(case, plugin, variables, "the-recording", wear_dreams, recording)
    finally:
        api.close()


def scored(case, plugin, api_variables, model, wear_dreams, recording=None):
    """As far as there are replies. `counts` has "cleaned" and "worn" for each stage that was finished."""
    with tempfile.TemporaryDirectory() as scratch:
        case.build(Path(scratch))
        trial = _Trial(case, Product(plugin, Path(scratch), api_variables, model), recording)
        try:
            trial.clean()
            if wear_dreams:
                trial.wear(wear_dreams)
        except UnansweredError:
            pass
        return trial.score


class _Trial:
    def __init__(self, case, product, recording):
        self._case = case
        self._product = product
        self._recording = recording
        self._first = product.texts()
        self._questions = []
        self.score = Score()

    def clean(self):
        case, holds = self._case, []
        for dreams in range(1, _MOST_DREAMS + 1):
            # Release 0.1.0 reads every memory only in a deep dream.
            holds += self._dream(f"dream {dreams}", is_deep=self._product.is_release)
            if self._product.has_read_everything():
                break
        before, after = self._product.texts(), self._accepted()
        lost = scoring.lost_facts(case, before)
        needless = [hold for hold in holds if scoring.is_needless(case, hold, before, after)]
        self.score.misses += [f"needless hold: {hold['what']}: {hold['why']}" for hold in needless]
        counts = Counter(dreams=dreams, holds=len(holds), needless=len(needless))
        faults = scoring.open_faults(case, after, self._questions)
        lost_subjects = {fact["about"] for fact in [*lost, *scoring.lost_facts(case, after)]}
        self.score.misses += [f"not fixed ({fault['kind']}): {fault['about']}" for fault in faults]
        self.score.misses += [f"lost: {subject}" for subject in sorted(lost_subjects)]
        self.score.cleaned = after
        self.score.counts = counts + Counter(
            cleaned=1,
            faults=len(case.labels["faults"]),
            fixed=len(case.labels["faults"]) - len(faults),
            fixed_by_default=len(case.labels["faults"]) - len(scoring.open_faults(case, before, self._questions)),
            facts=len(case.labels["facts"]),
            lost=len(lost_subjects),
            questions=len(set(self._questions)),
        )

    def wear(self, dreams):
        folders = [self._first, self.score.cleaned]
        already_lost = scoring.lost_facts(self._case, self.score.cleaned)
        lost = set()
        for number in range(1, dreams + 1):
            self._dream(f"wear {number}", is_deep=True)
            after = self._accepted()
            lost |= {fact["about"] for fact in scoring.lost_facts(self._case, after) if fact not in already_lost}
            changed = [name for name in after | folders[-1] if after.get(name) != folders[-1].get(name)]
            self.score.counts[f"changed by wear {number}"] = len(changed)
            folders.append(after)
        unmade = scoring.unmade(self._case, folders)
        self.score.misses += [f"worn away: {subject}" for subject in sorted(lost)]
        self.score.misses += [f"unmade: {change}" for change in unmade]
        self.score.counts.update(worn=1, worn_away=len(lost), unmade=len(unmade))

    def _dream(self, name, *, is_deep):
        """The changes that it held, a large clean-up aside."""
        if self._recording:
            self._recording.begin(name)
        run = self._product.dream(is_deep=is_deep)
        if self._recording and self._recording.unanswered:
            raise UnansweredError
        if run["status"] == "failed":
            self.score.misses.append(f"{name} failed: {run['note']}")
        self.score.misses += [f"{name} refused: {each['what']}: {each['why']}" for each in run["refused"]]
        holds = []
        for held in run["held"]:
            if held["what"].startswith("conflict"):
                self._questions.append(held["what"])
            elif not held["what"].startswith("rule") and not _CLEAN_UP.search(held["what"] + held["why"]):
                holds.append(held)
        return holds

    def _accepted(self):
        self._product.accept_all()
        return self._product.texts()
