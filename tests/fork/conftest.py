import pytest

from memory_core.llm.model import Model
from memory_fork import saving
from tests.fork.turns import exchange
from tests.support.scripted import Scripted


@pytest.fixture
def save(workspace):
    """One turn through the judge and the writer, as its run and the prompts that were sent."""

    def run(typed, *replies, **how):
        model = Scripted(*replies)
        return saving.attempt(workspace, Model(model), [exchange(typed, **how)]).run, model.prompts

    return run
