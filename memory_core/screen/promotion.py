"""Asking whether to promote a preference: the pane and its buttons."""

from collections.abc import Sequence

from memory_core.actions import promote
from memory_core.actions.promote import Promotion
from memory_core.base import failures
from memory_core.base.errors import DreamPassError, FolderError, UsageError
from memory_core.base.secrets import mask
from memory_core.base.text import one_line
from memory_core.changes.runs import Run
from memory_core.claude.workspace import Workspace
from memory_core.screen import bands
from memory_core.screen.buttons import Outcome
from memory_core.screen.panes import close
from memory_core.screen.story import rule_words
from memory_core.screen.view import Band, Button, Pane, Press, Text, gap, line, row

FROM_NEXT_CONVERSATION = "Claude Code loads it in every project, from the next conversation on."
CONSIDER = "A permission, or a fact about this project, would then hold in all of them."
MAY_CONTRADICT = "It may contradict what is there already:"
# The question, its buttons and a gap.
_ROWS_ABOVE = 3


def page(workspace: Workspace, at: Press) -> Pane:
    onward = at.but(page="memory", words="", id="")
    back = Button(key="back", label="Not now", hotkey="b", press=onward, is_plain=True, has_focus=True)
    try:
        proposed = promote.propose(workspace, at.file, at.words, replace=at.id)
    except (FolderError, UsageError) as error:
        return Pane(title="Promote", rows=[line(str(error), "warning"), gap(), row(back.but(label="Back"), close())])

    # The button carries the words, so what is written is what was shown.
    agreed = onward.but(words=proposed.words, id=at.id)
    to_read = [line(text or " ", "suggestion", indent=2) for text in proposed.words.split("\n")]
    to_read += [line(text, "warning") for text in warnings(proposed)]
    if proposed.rivals:
        to_read.append(line(MAY_CONTRADICT, "warning"))
    height = _ROWS_ABOVE + len(to_read) + len(proposed.rivals)

    def answer(key: str, label: str, hotkey: str, press: Press) -> Button:
        return Button(key=key, label=label, hotkey=hotkey, press=press, is_plain=True, rows_to_read=height)

    for number, rival in enumerate(proposed.rivals, 1):
        replace = answer(f"replace-{number}", "Replace", str(number), agreed.but(verb="promote", id=rival.id))
        to_read.append(row(replace, Text(text=one_line(mask(rival.words)), fit="wrap"), indent=2))
    buttons = [back]
    if not proposed.is_there_already or at.id:
        buttons.append(answer("yes", "Promote", "y", agreed.but(verb="promote")))
    if proposed.rules:
        buttons.append(answer("with-rules", "Promote with its rules", "r", agreed.but(verb="promote-with-rules")))
    where = "is already in" if proposed.is_there_already else "goes into"
    rows = [
        line(f"Promote {proposed.name} to every project?", is_bold=True),
        row(*buttons, close()),
        gap(),
        *to_read,
        gap(),
        line(f"This {where} {proposed.file}, which Claude Code loads in every project. {CONSIDER}", is_dim=True),
        *(line(f"Rule: {rule_words(rule)}", is_dim=True) for rule in proposed.rules),
    ]
    return Pane(title="Promote", rows=rows)


def warnings(proposed: Promotion) -> list[str]:
    return [*proposed.doubts, *(f'It takes the place of "{mask(item.words)}"' for item in proposed.replaces)]


def agree(workspace: Workspace, press: Press) -> Outcome:
    proposed = promote.propose(workspace, press.file, press.words, replace=press.id)
    return Outcome(promote.promote(workspace, proposed, with_rules=press.verb == "promote-with-rules"))


def demote(workspace: Workspace, press: Press) -> Outcome:
    return Outcome(promote.demote(workspace, press.file))


def after_runs(workspace: Workspace, runs: Sequence[Run]) -> list[Band]:
    """What a turn's saves and dream mean for the personal file."""
    try:
        return [bands.outcome(done.folder, done.run) for done in promote.demote_forgotten(workspace, runs)]
    except (DreamPassError, OSError) as error:
        return [bands.saying("notice", f"Memory: it is still promoted. {failures.explain(error)}", "warning")]
