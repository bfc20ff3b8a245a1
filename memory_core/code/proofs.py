"""Verifying the proof of a correction: text that a tracked file holds now, or a name that the code no longer has."""

from datetime import timedelta

from memory_core.base import secrets
from memory_core.base.text import one_line
from memory_core.base.values import now
from memory_core.changes.proof import Proof
from memory_core.claude import git
from memory_core.claude.git import GitError
from memory_core.code import anchors, source
from memory_core.code.checkout import Checkout
from memory_core.code.repository import Repository
from memory_core.folder.snapshot import Note

_SHORTEST = 4
# For so long, work that is on no branch that we stand on may yet be merged.
_UNMERGED_WORK = timedelta(days=30)


class Verifier:
    def __init__(self, checkout: Checkout | None, known: anchors.Anchors) -> None:
        self._checkout = checkout
        self._anchors = known
        self._faults: dict[Proof, str | None] = {}

    def fault_of(self, proof: Proof) -> str | None:
        """Why it proves nothing, if it does not."""
        if self._checkout is None:
            return "the project is not in git, so nothing can be proved from it"
        if proof not in self._faults:
            try:
                check = self._fault_of_gone if proof.gone else self._fault_of_text
                self._faults[proof] = check(self._checkout, proof)
            except GitError as error:
                self._faults[proof] = str(error).rstrip(".")
        return self._faults[proof]

    def is_of_another_branch(self, note: Note) -> bool:
        """Whether it was written lately, about work that this checkout does not have."""
        written = self._anchors.of(note).written
        if self._checkout is None or not written or now() - anchors.written_at(note)[0] > _UNMERGED_WORK:
            return False
        try:
            return not self._checkout.has_commit(written, self._checkout.head)
        except GitError:
            return True

    def _fault_of_text(self, checkout: Checkout, proof: Proof) -> str | None:
        wanted, shown = _flat(proof.text), one_line(proof.text, 80)
        text = checkout.text(proof.path)
        if text is None:
            return f"{proof.path} is not a tracked file that Claude may read"
        if len(wanted) < _SHORTEST or secrets.MASK in proof.text or not _holds(text, wanted):
            return f"{proof.path} does not hold “{shown}”"
        if checkout.trunk != checkout.head and not _holds(checkout.text_on_trunk(proof.path), wanted):
            return f"{proof.path} holds “{shown}” only on this branch"
        return None

    def _fault_of_gone(self, checkout: Checkout, proof: Proof) -> str | None:
        name = proof.gone.strip("`").removesuffix("()")
        if "\0" in name or not name.strip() or not checkout.head:
            return f"git has no record of {name}"
        repository = Repository(checkout)
        if repository.has(name):
            return f"{name} is still there"
        if repository.departure(name):
            return None
        for commit in dict.fromkeys([None, checkout.trunk if checkout.trunk != checkout.head else None]):
            if where := _used_in(checkout, name, commit):
                return f"{where} still has {name}" + (" on the main branch" if commit else "")
        is_known = any(name in each.gone for each in self._anchors.memories.values())
        if is_known or git.fields(checkout.top, "log", "-1", f"-S{name}", "--format=%H", checkout.settled or "HEAD"):
            return None
        return f"git has no record of {name}"


def _used_in(checkout: Checkout, name: str, commit: str | None) -> str | None:
    """A source file that has it outside a comment. One that Claude may not read is not named."""
    found = git.fields(checkout.top, "grep", "-l", "-I", "-w", "-F", "-e", name, *filter(None, [commit]))
    for path in filter(source.is_code, (each.removeprefix(f"{commit}:") for each in found)):
        if not checkout.may_read(path):
            return "the code"
        text = checkout.text_on_trunk(path) if commit else checkout.text(path)
        if text is None or source.role_of(name.encode(), text.encode()):
            return path
    return None


def _flat(text: str) -> str:
    return " ".join(text.split())


def _holds(text: str, wanted: str) -> bool:
    """`MAX_RETRIES = 7` is not in `MAX_RETRIES = 70`."""
    flat = _flat(text)
    at = flat.find(wanted)
    while at >= 0:
        if not (wanted[-1].isdigit() and flat[at + len(wanted) :][:1].isdigit()):
            return True
        at = flat.find(wanted, at + 1)
    return False
