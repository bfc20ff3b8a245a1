"""macOS is simulated here: its flag is given to `fcntl`, and the call is recorded."""

import errno
import os
import sys

import pytest

from memory_core.base import files
from memory_core.store.commit.disk import Disk

fcntl = pytest.importorskip("fcntl")


@pytest.mark.parametrize(
    ("refusal", "flushes"), [(None, ["full"]), (errno.ENOTSUP, ["full", "plain"]), (errno.EIO, None)]
)
def test_macos_flushes_the_drive_where_it_can(tmp_path, monkeypatch, refusal, flushes):
    calls = []

    def full(descriptor, command):
        assert command == fcntl.F_FULLFSYNC
        calls.append("full")
        if refusal:
            raise OSError(refusal, os.strerror(refusal))

    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", full)
    monkeypatch.setattr(os, "fsync", lambda _: calls.append("plain"))
    if flushes is None:
        with pytest.raises(OSError, match=os.strerror(refusal)):
            files.replace_file(tmp_path / "own", b"")
        return
    files.replace_file(tmp_path / "own", b"")
    Disk().create(tmp_path / "memory", b"")
    Disk().sync(tmp_path)
    assert calls == flushes * 3
