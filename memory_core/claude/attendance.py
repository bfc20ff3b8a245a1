"""Which conversations were a person's. A prompt that a program wrote is not the user's word.

A transcript shows a person at a terminal, the desktop app or an editor. Under `-p` it cannot tell a script from
someone who set a waiting variable, so we note those conversations while they run.
"""

from contextlib import suppress

from memory_core.base import state

# How a transcript's `entrypoint` begins in the programs that put Claude Code in front of a person.
_FOR_PEOPLE = ("claude-desktop", "claude-vscode", "claude-jetbrains", "local-agent")


def note_person(session: str) -> None:
    """The mark is an empty file. Each turn renews it, so it lasts as long as the transcript does."""
    with suppress(OSError):
        mark = state.of_conversation(session, "attended")
        mark.parent.mkdir(mode=0o700, exist_ok=True)
        mark.touch(mode=0o600)


def was_a_persons(session: str, entrypoint: str = "") -> bool:
    if entrypoint.startswith(_FOR_PEOPLE):
        return True
    try:
        return state.of_conversation(session, "attended").exists()
    except OSError:
        return False
