"""Taking blocks out of an index and putting others in, so that it still reads as its owner laid it out."""

from collections.abc import Collection

from memory_core.changes.merge.blocks import Block


def without(some: list[Block], keys: Collection[str]) -> list[Block]:
    """A paragraph that goes takes one of its blank lines along."""
    kept: list[Block] = []
    has_dropped = False
    for block in some:
        is_spare = has_dropped and block.kind == "blank" and (not kept or kept[-1].kind == "blank")
        has_dropped = block.key in keys
        if not has_dropped and not is_spare:
            kept.append(block)
    return kept


def inserted(ours: list[Block], theirs: list[Block], coming: Collection[str]) -> list[Block]:
    """Each new block goes after the one that it follows on their side, with the blank line that it has there."""
    places = {block.key: at for at, block in enumerate(ours) if block.key}
    their_keys = {block.key for block in theirs}
    place = int(_kind(ours, 0) == "header")
    if their_keys.isdisjoint(places):  # With nothing in common, theirs is a second document, and goes after ours.
        place = len(ours)
    insertions: dict[int, list[Block]] = {}
    ends_a_paragraph: dict[int, bool] = {}
    waiting = set(coming)
    for at, block in enumerate(theirs):
        if block.key in places:
            place = places[block.key] + 1
        if block.key not in waiting:
            continue
        waiting.remove(block.key)
        if block.kind == "header":
            insertions[0] = [block]
            continue
        if place not in insertions:
            place = _past_our_own(ours, place, block, their_keys)
        new = insertions.setdefault(place, [])
        is_in_our_list = not new and block.kind == _kind(ours, place - 1) == "item"
        if _kind(theirs, at - 1) == "blank" and not (is_in_our_list and ours[place - 1].key not in their_keys):
            new.append(theirs[at - 1])
        new.append(block)
        ends_a_paragraph[place] = _kind(theirs, at + 1) in {"blank", ""}

    result: list[Block] = []
    for at, block in enumerate(ours):
        new = insertions.get(at, [])
        if _kind(new, 0) == block.kind == "blank" and not ends_a_paragraph[at]:
            result += [block, *new[1:]]  # They open the list that follows our blank line.
        else:
            result += [*new, block]
    return result + insertions.get(len(ours), [])


def _past_our_own(ours: list[Block], place: int, new: Block, their_keys: Collection[str]) -> int:
    """Items that only we have stay with the list, the heading or the parent that they follow."""
    if _is_nested(new):
        return place
    for at in range(place, len(ours)):
        block = ours[at]
        if block.kind == "blank":
            continue
        if block.kind != "item" or not block.key or (block.key in their_keys and not _is_nested(block)):
            break
        place = at + 1
    return place


def _is_nested(block: Block) -> bool:
    return block.text[0] in " \t"


def _kind(some: list[Block], at: int) -> str:
    return some[at].kind if 0 <= at < len(some) else ""
