"""What a job comes across on its way, and the user must hear. Each front end tells it when the job ends."""

from memory_core.base import log

# Each with whether `doctor` says more about it.
_untold: dict[str, bool] = {}


def tell(notice: str, *, is_for_doctor: bool = False) -> None:
    if notice not in _untold:
        log.warning(notice)
        _untold[notice] = is_for_doctor


def are_for_doctor() -> bool:
    return any(_untold.values())


def take(already_said: str = "") -> list[str]:
    """Each is given once, unless the job's own words hold it."""
    taken = [notice for notice in _untold if notice not in already_said]
    _untold.clear()
    return taken
