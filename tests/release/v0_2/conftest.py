import pytest

from tests.release.v0_2 import home


@pytest.fixture
def old(host):
    """The project's memory folder, in the home that the release left."""
    home.unpack(host)
    return host.memory
