"""A message of the user's, and whether a quote is really theirs. `said.py` says which messages those are."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property

from pydantic import AwareDatetime

from memory_core.base import secrets
from memory_core.base.patterns import regex
from memory_core.base.text import clip, size
from memory_core.base.values import Value

_ASSENT = regex(
    r"\W*(?:(?:yes|yep|yeah|yup|sure|ok|okay|agreed|exactly|correct|please do|do that|do it|go ahead"
    r"|sounds good|good idea|always do|perfect|great|excellent|nice|love it|keep doing"
    r"|ja|genau|perfekt|oui|parfait|sí|sim|perfecto|да|отлично)\b|好|很好|完美|是的|对|可以|はい)",
    re.IGNORECASE,
)
_PRAISE = regex(r"\W*(?:perfe[ck]t|great|excellent|nice|love it|parfait|отлично|很好|完美)", re.IGNORECASE)
_RESERVATION = regex(r"\b(?:but|no|not|don'?t|never|instead|except)\b|[不但?？]", re.IGNORECASE)
# "ok, now run the tests" agrees to nothing. After the yes comes little, or words that make it a rule.
_AFTER_ASSENT = regex(r"(?:\W|please|do|that|it|so|thanks|thank you|good|great|idea|yes|go ahead|[的啊吧呀])*", re.I)
_MAKES_A_RULE = regex(
    r"always|from now|every time|going forward|in future|as a rule|keep (?:doing|it (?:that|this) way|it like)"
    r"|immer|toujours|siempre|sempre|以后|总是|保持|всегда",
    re.IGNORECASE,
)
_NOT_TYPED = regex(
    # A paste ends at the tag that has its own id, whatever tags it holds.
    r'<pasted_content( id="[^"]*")>.*?</pasted_content\1>'
    r"|<(pasted_content|system-reminder|command-(?:name|message)|ide_\w+)\b[^>]*>.*?(?:</\2\b[^>]*>|\Z)"
    r"|</?command-args>",
    re.DOTALL,
)
_SHORTEST_BYTES = 8
_LONGEST_BYTES = 20_000
_PROPOSAL_BYTES = 1_500


class Said(Value):
    """One message of the user's, with the proposal that it says yes to, if it does."""

    text: str
    at: AwareDatetime
    session: str = ""
    proposal: str = ""
    # Its id in the conversation, by which we hear that it was taken back.
    row: str = ""

    @cached_property
    def flat(self) -> str:
        return flatten(self.text)

    @property
    def day(self) -> str:
        return f"{self.at.astimezone():%Y-%m-%d}"


def typed_part(message: str) -> str:
    """A message less what was pasted or added to it, with secrets masked."""
    typed = _NOT_TYPED.sub("", message)
    if typed != message:
        secrets.learn(message)  # What was pasted can give away a value that was typed.
    return clip(secrets.mask(typed.strip()), _LONGEST_BYTES)


def is_assent(text: str) -> bool:
    yes = _ASSENT.match(text) if len(text) < 200 and not _RESERVATION.search(text) else None
    if yes is None:
        return False
    if _MAKES_A_RULE.search(text):
        return True
    # Praise alone is thanks for the work, and agrees to nothing.
    return not _PRAISE.match(text) and _AFTER_ASSENT.fullmatch(text, yes.end()) is not None


def proposal_in(answer: str) -> str:
    """The part of Claude's answer that a "yes" can refer to: proposals come last."""
    return secrets.mask(answer)[-_PROPOSAL_BYTES:]


def flatten(text: str) -> str:
    """Letters and digits alone, so that spacing, case and punctuation make no difference."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def sources(quote: str, messages: Iterable[Said]) -> list[Said]:
    """The messages that hold the quote, or agree to a proposal that does. "…" may skip words."""
    pieces = [piece for part in re.split(r"\.{3}|…", quote) if (piece := flatten(part))]
    if not pieces:
        return []
    # A scrap such as "the" occurs in anything, so it counts only as a good part of a short message.
    if max(map(size, pieces)) < _SHORTEST_BYTES:
        return [
            said for said in messages if _in_order(pieces, said.flat) and len(said.flat) <= 3 * sum(map(len, pieces))
        ]
    return [said for said in messages if _in_order(pieces, flatten(said.proposal) + said.flat)]


def _in_order(pieces: list[str], text: str) -> bool:
    at = 0
    for piece in pieces:
        at = text.find(piece, at)
        if at < 0:
            return False
        at += len(piece)
    return True
