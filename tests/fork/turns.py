"""Turns and replies that the tests of saving share."""

from memory_core.base.values import now
from memory_core.relay.jobs import ToolCall, Turn
from memory_fork.exchange import exchange_of
from tests.support.folders import memory

TABS = "I always want tabs, not spaces."
UPDATE = "UPDATE: tabs"


def turn(typed, at=None, tools=(), calls=(), **more):
    calls = (*calls, *(ToolCall(tool=tool) for tool in tools))
    return Turn(kind="turn", at=at or now(), typed=(typed,), answer="Done.", calls=calls, **more)


def exchange(typed, session="this-session", is_a_persons=True, **how):
    return exchange_of(turn(typed, **how), session, was_held_back=True, is_a_persons=is_a_persons)


def writing(body="Use tabs, not spaces.", type="feedback", quote=TABS, name="tabs.md"):
    return {"write": [{"name": name, "content": memory("tabs", body, type), "quote": quote}]}
