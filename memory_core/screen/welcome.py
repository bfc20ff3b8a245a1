"""The two lines that greet a project's first conversation: what we found, and what we will do and spend."""

import math

from memory_core.actions.welcome import Found
from memory_core.base.text import count
from memory_core.claude.options import Options
from memory_core.screen import bands
from memory_core.screen.view import Band, Row, line


def greeting(found: Found, options: Options, *, is_saving: bool, offer: Row | None = None) -> Band:
    rows = [offer or line(_found(found)), line(_plans(options, is_saving), is_dim=True)]
    return Band(slot="welcome", rows=rows, rank=bands.ASIDE)


def history_offer(conversations: int, tokens: int) -> Row:
    past, cost = count(conversations, "earlier conversation"), max(1_000, round(tokens, -3))
    return line(f"/dream learns from {past} here, for about {cost:,} tokens.")


def _found(found: Found) -> str:
    if not found.memories:
        return "dream-pass found no memories in this project yet."
    sentence = (
        f"dream-pass found {count(found.memories, 'memory', 'memories')} here ({math.ceil(found.bytes / 1000):,} KB)"
    )
    if found.is_index_cut:
        sentence += "; the index is too long to load whole"
    if found.out_of_reach:
        sentence += f"; the index does not reach {found.out_of_reach:,}"
    return f"{sentence}."


def _plans(options: Options, is_saving: bool) -> str:
    plans = []
    if is_saving:
        plans.append("saves what you teach")
    if options.every_turns:
        plans.append("tidies up")
    if not plans:
        return "It calls no model until you type /dream."
    return f"It {' and '.join(plans)}, within {options.daily_tokens:,} tokens a day."
