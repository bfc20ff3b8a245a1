"""Promoted preferences that cannot both be followed. A dream finds them, and the user says in `review` which goes."""

from collections.abc import Iterable, Sequence

from memory_core.actions import promote
from memory_core.actions.offers import Offer
from memory_core.base import log
from memory_core.base.errors import FolderError
from memory_core.base.secrets import mask
from memory_core.base.text import digest, one_line
from memory_core.changes import personal_file
from memory_core.changes.personal_file import Item
from memory_core.claude.quotes import flatten
from memory_core.claude.workspace import Workspace
from memory_core.store import personal
from memory_core.store.folder import Store
from memory_core.store.local import seen

# Two lines, by the digests of their words, so that rewording either ends the question.
Pair = tuple[str, str]


def promoted(workspace: Workspace) -> list[Item]:
    """A file that cannot be read is `promote`'s to complain of, and must not stop a dream or a review."""
    try:
        return personal_file.items(personal.read(personal.path(workspace)))
    except (FolderError, OSError) as error:
        log.warning(f"Not looking for rival preferences: {error}")
        return []


def verified(claims: Iterable[Sequence[str]], items: Sequence[Item]) -> list[Pair]:
    """The model's pairs in which each quote is from one line, and the lines are two."""
    pairs = []
    for quotes in claims:
        found = [
            [item for item in items if flatten(quote) and flatten(quote) in flatten(item.words)] for quote in quotes
        ]
        digests = sorted({digest(some[0].words) for some in found if len(some) == 1})
        if len(quotes) == len(digests) == 2:
            pairs.append((digests[0], digests[1]))
    return list(dict.fromkeys(pairs))


def offers(workspace: Workspace) -> list[Offer]:
    """One for each side. Accepting either settles both, and rejecting either keeps both lines."""
    pairs = seen.of(workspace.folder).load().rivals
    if not pairs:
        return []
    present = {digest(item.words): item for item in promoted(workspace)}
    found = []
    for pair in unanswered(workspace, pairs):
        if all(each in present for each in pair):
            one, other = present[pair[0]], present[pair[1]]
            found += [_offer(workspace, pair, one, other), _offer(workspace, pair, other, one)]
    return found


def unanswered(workspace: Workspace, pairs: Iterable[Pair]) -> list[Pair]:
    declined = Store.of(workspace).vetoes.load().declined
    return [pair for pair in pairs if _mark(pair) not in declined]


def _offer(workspace: Workspace, pair: Pair, going: Item, staying: Item) -> Offer:
    def keep_both() -> None:
        store = Store.of(workspace)
        with store.locked():
            store.vetoes.update(lambda vetoes: vetoes.declining({_mark(pair): "two promoted preferences both stay"}))

    lines = [
        f'It contradicts "{mask(staying.words)}", and both load in every project.',
        f'Accepting takes "{mask(going.words)}" out of {personal.path(workspace)}. Rejecting keeps both.',
    ]
    return Offer(
        f"v{digest(_mark(pair) + going.words)[:5]}",
        f'demote "{one_line(mask(going.words), 60)}"',
        lines,
        accept=lambda: [promote.take_out(workspace, going)],
        reject=keep_both,
    )


def _mark(pair: Pair) -> str:
    return digest(f"rivals {pair}")
