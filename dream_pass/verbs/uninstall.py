"""`uninstall`: list what we keep, write out the text that only we hold, and remove the rest."""

from dream_pass.verbs import Call, Output, Question
from memory_core.actions import uninstall as leaving
from memory_core.base.text import count

_THE_PLUGIN = "To remove the plugin itself, run `claude plugin uninstall dream-pass`. Until then it starts afresh."


def uninstall(call: Call, yes: bool) -> Output | Question:
    if not yes:
        kept = leaving.survey(call.workspace)
        rows = ["dream-pass keeps its history, backups, archive and rules in:"]
        rows += [f"  {path}" for path in [*kept.stores, *kept.own]]
        rows.append("Your memories and your promoted preferences stay.")
        if kept.texts:
            rows.append(
                f"What is archived or waiting is first written to your home, as {count(len(kept.texts), 'file')}."
            )
        return Question("\n".join([*rows, "Remove these directories?"]), declined="Nothing was removed.")
    done = leaving.uninstall(call.workspace)
    rows = []
    if done.written_to:
        rows.append(f"What was archived or waiting is in {done.written_to}, as {count(len(done.kept.texts), 'file')}.")
    rows += [f"Removed {path}" for path in [*done.kept.stores, *done.kept.own] if path not in done.failures]
    rows += [f"{path} could not be removed ({why})." for path, why in done.failures.items()]
    rows += ["Your memories and your promoted preferences are as they were.", _THE_PLUGIN]
    return Output("\n".join(rows), int(bool(done.failures)))
