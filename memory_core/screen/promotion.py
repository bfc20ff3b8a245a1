"""Asking whether to promote a preference: the pane, its buttons, and the band's word of suggestions."""

from collections.abc import Sequence
from contextlib import suppress

from memory_core.actions import promote, suggest
from memory_core.actions.promote import Promotion
from memory_core.base import failures
from memory_core.base.errors import DreamPassError, FolderError, UsageError
from memory_core.base.secrets import mask
from memory_core.base.text import count
from memory_core.changes.runs import Run
from memory_core.claude.workspace import Workspace
from memory_core.screen import bands
from memory_core.screen.deeds import Outcome
from memory_core.screen.panes import close
from memory_core.screen.story import rule_words
from memory_core.screen.view import Band, Button, Pane, Press, Text, gap, line, row

FROM_NEXT_CONVERSATION = "Claude Code loads it in every project, from the next conversation on."


def page(workspace: Workspace, at: Press) -> Pane:
    onward = at.but(page="memory", words="")
    back = Button(key="back", label="Not now", hotkey="b", press=onward, is_plain=True, has_focus=True)
    try:
        proposed = promote.propose(workspace, at.file, at.words)
    except (FolderError, UsageError) as error:
        return Pane(title="Promote", rows=[line(str(error), "warning"), gap(), row(back.but(label="Back"), close())])

    # The button carries the words, so what is written is what was shown.
    agreed = onward.but(words=proposed.words)
    buttons = [back]
    if not proposed.is_there_already:
        buttons.append(Button(key="yes", label="Promote", hotkey="y", press=agreed.but(deed="promote"), is_plain=True))
    if proposed.rules:
        press = agreed.but(deed="promote-with-rules")
        buttons.append(Button(key="with-rules", label="Promote with its rules", hotkey="r", press=press, is_plain=True))
    where = "is already in" if proposed.is_there_already else "goes into"
    rows = [
        line(f"Promote {proposed.name} to every project?", is_bold=True),
        row(*buttons, close()),
        gap(),
        line(proposed.words, "suggestion", indent=2),
        gap(),
        line(f"This {where} {proposed.file}, which Claude Code loads in every project.", is_dim=True),
        *(line(text, "warning") for text in replaced(proposed)),
        *(line(f"Rule: {rule_words(rule)}", is_dim=True) for rule in proposed.rules),
    ]
    return Pane(title="Promote", rows=rows)


def replaced(proposed: Promotion) -> list[str]:
    return [f'It takes the place of "{mask(item.words)}"' for item in proposed.replaces]


def agree(workspace: Workspace, press: Press) -> Outcome:
    proposed = promote.propose(workspace, press.file, press.words)
    return Outcome(promote.promote(workspace, proposed, with_rules=press.deed == "promote-with-rules"))


def demote(workspace: Workspace, press: Press) -> Outcome:
    return Outcome(promote.demote(workspace, press.file))


def news(workspace: Workspace, runs: Sequence[Run] = ()) -> list[Band]:
    """The band's row for suggestions that the user has not heard of. `runs` are those that have just landed."""
    with suppress(DreamPassError, OSError):
        if untold := suggest.untold(workspace, has_changed=bool(runs)):
            text = f"Memory: {count(len(untold), 'preference')} could hold in every project"
            press = Press(folder=str(workspace.folder), page="inbox", slot="personal")
            review = Button(key="personal-open", label="Review", press=press)
            hide = Button(key="personal-hide", label="Hide")
            return [Band(slot="personal", rows=[row(Text(text=text, fit="wrap"), review, hide)])]
    return []


def after_runs(workspace: Workspace, runs: Sequence[Run], *, is_attended: bool) -> list[Band]:
    """What a turn's saves and dream mean for the personal file."""
    try:
        told = [bands.outcome(done.folder, done.run) for done in promote.demote_forgotten(workspace, runs)]
    except (DreamPassError, OSError) as error:
        told = [bands.saying("personal", f"Memory: it is still promoted. {failures.explain(error)}", "warning")]
    if is_attended:
        told += news(workspace.for_dreams(), runs)
    return told
