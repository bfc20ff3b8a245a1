from dataclasses import replace

import pytest

from dream_pass import dream
from dream_pass.planner import Request
from memory_core.llm.model import Model
from tests.support.scripted import Scripted


@pytest.fixture
def dreamt(workspace):
    """A dream with these replies, as its run and the prompts that it sent."""

    def run(*replies, **request):
        model = Scripted(*replies)
        return dream.dream(replace(workspace), Model(model), Request(**request)).run, model.prompts

    return run
