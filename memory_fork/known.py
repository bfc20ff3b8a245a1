"""What memory says already. If Claude would not find it there, or the user had to say it again, mend the cause."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from memory_core.changes import wording
from memory_core.changes.change import Change
from memory_core.folder import index
from memory_core.folder.links import Links
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.llm.replies import Name, Part
from memory_fork.judge import Lesson
from memory_fork.reach import Reach


class Known(Part):
    """The writer's word that a memory holds the lesson."""

    name: Name
    again: bool = False
    hook: str = ""
    against: Name = ""


@dataclass(frozen=True)
class Diagnosis:
    name: str
    is_repeated: bool = False
    # Why Claude did not act on it, and what is done about that. Both are empty if nothing is amiss.
    cause: str = ""
    remedy: str = ""
    mend: Change | None = None
    # Whether the same reply changes what it says.
    is_rewritten: bool = False

    def sentence(self, applied: Sequence[Change]) -> str:
        opening = f"you have said this before, in {self.name}" if self.is_repeated else f"{self.name} says so already"
        if not self.cause:
            return opening
        is_mended = self.mend is None or any(each.kind == "indexed" and each.file == self.name for each in applied)
        if self.remedy and is_mended:
            return f"{opening}: {self.cause}, {self.remedy}"
        return f"{opening}: {self.cause}"


def diagnose_all(
    claims: Sequence[Known], changes: Sequence[Change], snapshot: Snapshot, lesson: Lesson, is_a_persons: bool
) -> list[Diagnosis]:
    """For each memory that the writer says holds the lesson, and each that it rewrites: both must be in reach."""
    changing = {change.file for change in changes}
    rewritten = {change.file: change for change in changes if change.kind == "rewritten"}
    named = {claim.name: claim for claim in claims if claim.name in snapshot.memories}
    reach = Reach(snapshot)
    found = []
    for name in dict.fromkeys([*named, *rewritten]):
        if name in changing and name not in rewritten:
            continue
        claim = named.get(name, Known(name=name))
        is_repeated = is_a_persons and name in named and (claim.again or lesson.kind == "again")
        diagnosis = _diagnose(claim, snapshot, reach, changing, is_repeated)
        if name in rewritten and not is_repeated:
            is_same = (
                Note(name, wording.results(rewritten[name], snapshot, "save")[name]).body == snapshot.notes[name].body
            )
            diagnosis = replace(diagnosis, is_rewritten=not is_same)
        found.append(diagnosis)
    return found


def note(diagnoses: Sequence[Diagnosis], applied: Sequence[Change], lesson: Lesson) -> str:
    """One line for the user. That memory knew a passing remark, and all was well, is not worth one."""
    told = [each for each in diagnoses if not each.is_rewritten and (each.cause or lesson.is_asked_for)]
    return "; ".join(each.sentence(applied) for each in told)


def _diagnose(
    claim: Known, snapshot: Snapshot, reach: Reach, changing: Collection[str], is_repeated: bool
) -> Diagnosis:
    name = claim.name
    hook = claim.hook if is_repeated else ""

    def mended(cause: str, remedy: str) -> Diagnosis:
        return Diagnosis(name, is_repeated, cause, remedy, Change(kind="indexed", file=name, hook=hook, why=cause))

    if name in reach.past_the_cut:
        return mended("its line was past the part of the index that loads", "and now loads")
    if not reach.finds(name) or (is_repeated and name not in reach.listed):
        return mended("it was not in the index", "and now is")
    if not is_repeated:
        return Diagnosis(name)
    if claim.against in snapshot.memories and claim.against != name:
        remedy = "and is corrected" if claim.against in changing else ""
        return Diagnosis(name, is_repeated, f"{claim.against} said otherwise", remedy)
    entry = index.every_entry(Links(snapshot)).get(name)
    if hook and entry and hook != entry.hook:
        return mended("its line in the index was vague", "and now states the rule")
    return Diagnosis(name, is_repeated, "Claude had it in the index and did not follow it")
