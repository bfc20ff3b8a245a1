"""`lock` and `unlock`."""

from dream_pass.verbs import Call, Output
from memory_core.actions.lock import Locked, set_lock


def lock(call: Call, file: str) -> Output:
    return _saying(set_lock(call.workspace, file, is_locked=True), "locked: no dream or save will change it")


def unlock(call: Call, file: str) -> Output:
    return _saying(set_lock(call.workspace, file, is_locked=False), "unlocked")


def _saying(result: Locked, state: str) -> Output:
    since = "already" if result.was_so_already else "now"
    return Output(f"{result.name} is {since} {state}.")
