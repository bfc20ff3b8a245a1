"""Whether a dream is worth its cost: plain code looks first, and Haiku only if that finds nothing new."""

import re
from collections.abc import Sequence

from dream_pass import evidence, findings
from dream_pass.watch import Watch
from memory_core.errors import ReplyError
from memory_core.model import Model
from memory_core.names import INDEX
from memory_core.prompts import Prompt, bearing_on, block, catalogue_line
from memory_core.quotes import Said
from memory_core.snapshot import Snapshot
from memory_core.text import within

_INDEX_BYTES = 8_000
_CATALOGUE_BYTES = 10_000
_SAID_BYTES = 5_000


def wakes(model: Model, snapshot: Snapshot, watch: Watch, said: Sequence[Said]) -> bool:
    has_new_findings = any(finding.key(snapshot) not in watch.left for finding in findings.structural(snapshot))
    return has_new_findings or _asks_for_a_dream(model, snapshot, watch, said)


def _asks_for_a_dream(model: Model, snapshot: Snapshot, watch: Watch, said: Sequence[Said]) -> bool:
    typed = evidence.excerpt(said, _SAID_BYTES)
    prompt = Prompt.load(__file__, "gate").then(
        block(INDEX, bearing_on("\n".join(typed), snapshot.notes[INDEX].text, _INDEX_BYTES)),
        block(
            "descriptions",
            within(_CATALOGUE_BYTES, map(catalogue_line, watch.by_need(snapshot.memories.values()))),
        ),
        block("typed by the user since the last check", typed),
    )
    verdict = re.match(r"\W*(yes|no)\b", model.quick(prompt), re.IGNORECASE)
    if verdict is None:
        raise ReplyError("haiku: answered neither YES nor NO")
    return verdict[1].lower() == "yes"
