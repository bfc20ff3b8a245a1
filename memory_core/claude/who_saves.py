"""Who saves memory: dream-pass, Claude, or both.

Every job works out the state afresh, so no transition can be missed. The first row that applies is the state:

    State         When                                           We judge   We save a   Claude is
                                                                 turns      request     held back
    OFF           memory or saving is switched off               no         no          no
    DENIED        a permission rule denies writing there         no         no          no
    PAUSED        the cap, a rate limit, models that fail,       no         yes         no
                  or a folder that we cannot write in
    BOTH          headless, and may exit before a save lands     yes        yes         no
    SAVING        otherwise                                      yes        yes         yes

Invariants:
- Somebody always saves: Claude is held back only in a state in which we judge turns.
- A turn that began with Claude held back is ours to see through, whatever the state is by its end,
  unless a permission rule forbids it.
- Claude is held back for one turn at a time, by a reminder that comes with the prompt. So when the plugin is
  gone, whatever stays in the system prompt holds nothing back.
"""

from enum import Enum
from typing import NamedTuple


class State(Enum):
    # judges_turns, saves_requests, holds_claude_back, is_well
    OFF = (False, False, False, True)
    DENIED = (False, False, False, False)
    PAUSED = (False, True, False, False)
    BOTH = (True, True, False, True)
    SAVING = (True, True, True, True)

    def __init__(self, judges_turns: bool, saves_requests: bool, holds_claude_back: bool, is_well: bool) -> None:
        self.judges_turns = judges_turns
        self.saves_requests = saves_requests
        self.holds_claude_back = holds_claude_back
        # Whether things are as the user set them.
        self.is_well = is_well


class WhoSaves(NamedTuple):
    state: State
    reason: str = ""
    # Whether it is paused only because saves keep failing.
    is_failing: bool = False

    @property
    def sentence(self) -> str:
        if self.state is State.OFF:
            return f"Saving is off: {self.reason}."
        if self.state is State.DENIED:
            return f"Automatic saves and dreams are paused: {self.reason}. Typed commands still run."
        if self.state is State.PAUSED:
            return f"Saving is paused: {self.reason}. Claude saves memory by itself."
        return "Saving is on."

    def takes(self, *, is_request: bool, was_held_back: bool) -> bool:
        """Whether a turn is ours to save."""
        if self.state is State.DENIED:
            return False
        return was_held_back or self.state.judges_turns or (is_request and self.state.saves_requests)


def decide(
    *, off: str | None, is_denied: bool, obstacle: str | None, failure: str | None, may_exit_first: bool
) -> WhoSaves:
    if off:
        return WhoSaves(State.OFF, off)
    if is_denied:
        return WhoSaves(State.DENIED, "one of your permission rules denies writing in the memory folder")
    if obstacle:
        return WhoSaves(State.PAUSED, obstacle)
    if failure:
        return WhoSaves(State.PAUSED, failure, is_failing=True)
    return WhoSaves(State.BOTH if may_exit_first else State.SAVING)
