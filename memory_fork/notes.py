"""The notes of a save's run by which the band tells one outcome from another."""

NOTHING = "nothing to remember"
IN_REVIEW = "your request waits in review"
RULE_OFFERED = "a rule that would stop it next time waits in review"
