import pytest

from memory_core.base import notices
from tests.support.front_ends import User


@pytest.fixture
def user():
    return User()


@pytest.fixture(autouse=True)
def no_notice_is_left_over():
    """A job takes its notices with it when it ends, and these tests share one process."""
    yield
    notices.take()
