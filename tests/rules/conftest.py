import pytest

from tests.rules.ruled import Ruled
from tests.support.folders import fill, memory
from tests.support.front_ends import FRONT_ENDS


@pytest.fixture
def user():
    user = Ruled()
    fill(user.folder, pnpm=memory("pnpm", user.WORDS, "feedback"), shop="The shop is a monorepo.")
    return user


@pytest.fixture(params=FRONT_ENDS)
def front_end(request):
    return request.param
