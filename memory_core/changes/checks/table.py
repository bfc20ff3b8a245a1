"""Every check on a single change, in the order in which they are tried. The first that objects gives the verdict.

A check takes a `Case`, and returns its reason or None. It may assume that those above it passed. To add one, write it
in the file of its subject and give it a row here. Beside it stands what a model could do about the objection.
"""

from collections.abc import Callable

from memory_core.changes.checks import consent, content, files, from_history, from_the_code, losses
from memory_core.changes.checks.case import Case, Remedy

Checks = tuple[tuple[Callable[[Case], str | None], Remedy], ...]

# Such a change is never applied, even if the user accepts it.
REFUSALS: Checks = (
    (files.targets_index, ""),
    (files.has_bad_name, "mend"),
    (files.exists, "show"),
    (files.is_no_split, "mend"),
    (files.shares_a_file, "mend"),
    (files.lacks_a_file, ""),
    (files.is_locked, ""),
    (files.meets_conflict_markers, ""),
    (files.is_unseen, "show"),
    (content.has_a_secret, ""),
    (content.has_bad_edit, "mend"),
    (content.has_bad_content, ""),
    (content.abridges, "mend"),
    (from_the_code.rewrites_a_record, ""),
    (consent.was_declined, ""),
    (consent.was_forgotten, ""),
    (from_history.is_held_already, ""),
    (consent.is_a_programs_preference, ""),
    (files.is_seen_only_in_part, "mend"),
    (consent.overwrites_later_words, "mend"),
)

# An imported file is the user's own, and its name and text were checked as it arrived.
REFUSALS_OF_IMPORTS: Checks = (
    (files.exists, ""),
    (files.lacks_a_file, ""),
    (files.is_locked, ""),
    (files.is_unseen, ""),
)

# Such a change may be right, and waits in review for the user to say so.
HOLDS: Checks = (
    (consent.resembles_the_forgotten, ""),
    (from_the_code.has_a_false_proof, ""),
    (from_the_code.alters_what_the_user_asked, ""),
    (from_the_code.adds_what_no_proof_holds, ""),
    (from_history.has_a_false_error, ""),
    (from_history.is_not_repeated, ""),
    (from_history.takes_advice_from_output, ""),
    (losses.loses_literals, "mend"),
    (content.may_abridge, "mend"),
    (losses.drops_most, ""),
    (losses.drops_a_secret, ""),
    (losses.loses_hook_literals, ""),
    (consent.is_not_said_twice, ""),
    (consent.is_not_their_words, ""),
    (consent.may_be_planted, ""),
    (consent.takes_orders_from_outside, ""),
    (consent.shares_with_the_team, ""),
    (files.is_relied_on, ""),
    (files.strands_a_locked_link, ""),
    (consent.is_all_reviewed, ""),
)
