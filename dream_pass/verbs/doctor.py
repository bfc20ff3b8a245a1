"""`doctor`: why nothing happens, and what to do about it."""

from dream_pass.verbs import Call, Output
from memory_core.actions import doctor as examining


def doctor(call: Call) -> Output:
    if call.host:
        diagnoses = examining.doctor(call.workspace, call.host.facts.version, call.host.facts.plan_usage)
    else:
        diagnoses = examining.doctor(call.workspace)
    rows = [f"{'ok ' if is_well else 'FIX'}  {sentence}" for is_well, sentence in diagnoses]
    return Output("\n".join(rows), int(not all(is_well for is_well, _ in diagnoses)))
