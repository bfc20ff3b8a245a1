"""`/dream stop`. In a shell, Ctrl+C does this."""

from dream_pass.verbs import Call, Output
from memory_core.relay.messages import Signal
from memory_core.store.folder import Store
from memory_core.store.local import activity


def stop(call: Call) -> Output:
    if call.host and call.host.facts.is_dreaming:
        activity.mark_dream(call.workspace.folder, is_running=False, is_owed=False)
        call.host.wire.send(Signal(type="stop"))
        return Output("Stopping the dream. Unless the band shows its result, nothing is written.")
    if Store.of(call.workspace).is_dreaming:
        return Output("The dream that is running belongs to another conversation or shell. Stop it there.")
    return Output("No dream is running.")
