from datetime import date, timedelta

from dream_pass import gate
from memory_core.llm.model import Model
from memory_core.store.local import seen
from tests.support.folders import fill, memory
from tests.support.scripted import Scripted

EXPIRED = '<data name="past their last day">\nflaky.md\n'


def test_the_first_dream_after_its_last_day_is_woken_and_asked_to_retire_it(dreamt, workspace, folder, store):
    yesterday = date.today() - timedelta(days=1)
    others = {f"note{number}": f"Fact {number}. " + f"word{number} " * 300 for number in range(30)}
    lasting = memory("later", "The freeze is on.", holds_until=date.today())
    fill(folder, flaky=memory("flaky", "test_pay is flaky.", holds_until=yesterday), later=lasting, **others)

    def wakes():
        return gate.wakes(Model(Scripted("NO")), workspace, store.read(), seen.of(folder).load(), [])

    assert EXPIRED + "</data>" in dreamt({})[1][0]
    assert not wakes()
    # As if that dream had run before the day.
    seen.of(folder).set(began_at=seen.of(folder).load().began_at - timedelta(days=3))
    assert wakes()
    run, prompts = dreamt({"removed": [{"file": "flaky.md", "why": "It has passed."}]})
    assert EXPIRED in prompts[0]
    assert (run.held, (folder / "flaky.md").exists()) == ((), False)
