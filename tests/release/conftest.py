import pytest

from tests.release.shell import Shell
from tests.support.folders import fill


@pytest.fixture
def cli(host):
    return Shell(host, "python -m", is_warm=True)


@pytest.fixture(params=["dream-pass", "hooks/run.py"])
def each_cli(host, request):
    return Shell(host, request.param)


@pytest.fixture
def small(host):
    return fill(host.memory, a="Alpha.", b="Beta.", c="Gamma.")
