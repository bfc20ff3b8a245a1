import threading

import filelock
import pytest

from memory_core.base import locks
from memory_core.base.errors import BusyError
from memory_core.base.locks import Lock
from memory_core.base.records import Record
from memory_core.base.values import Stored


class Count(Stored):
    number: int = 0


def one_more(old):
    return Count(number=old.number + 1)


def test_only_its_holder_enters_it_again(tmp_path):
    path = tmp_path / "a.lock"
    lock = Lock(path)
    with lock:
        with lock:
            pass
        assert locks.is_held(path) and locks.is_ours(path)
        with pytest.raises(BusyError, match="Taken"), Lock(path, 0.05, "Taken."):
            pass
    assert not locks.is_held(path) and not locks.is_ours(path)


@pytest.mark.parametrize(
    ("name", "take"), [("commit.lock", lambda store: store.locked(0)), ("dream.lock", lambda store: store.lease())]
)
def test_the_stores_locks_and_those_of_earlier_releases_exclude_each_other(store, name, take):
    theirs = filelock.FileLock(store.directory / name, timeout=0)
    with take(store), pytest.raises(filelock.Timeout):
        theirs.acquire()
    with theirs, pytest.raises(BusyError), take(store):
        pass


def test_a_record_in_the_store_waits_for_a_commit_unless_it_is_part_of_it(store):
    record = Record(store.directory / "count.json", Count)
    other = threading.Thread(target=record.update, args=[one_more])
    with store.locked():
        other.start()
        other.join(0.1)
        assert record.update(one_more).number == 1
    other.join()
    assert record.load().number == 2


def test_a_directorys_records_share_one_lock_and_lose_no_update(tmp_path):
    first, second = (Record(tmp_path / "state" / name, Count) for name in ("first.json", "second.json"))

    def both():
        for _ in range(5):
            first.update(lambda old: second.update(one_more) and one_more(old))

    threads = [threading.Thread(target=both) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (first.load().number, second.load().number) == (20, 20)
    assert [path.name for path in (tmp_path / "state").glob("*.lock")] == ["commit.lock"]
