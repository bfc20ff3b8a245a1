import pytest

from tests.support.front_ends import FRONT_ENDS, User


@pytest.fixture
def user():
    return User()


@pytest.fixture(params=FRONT_ENDS)
def front_end(request):
    return request.param


@pytest.fixture
def personal(home):
    return home / ".claude" / "rules" / "dream-pass.md"
