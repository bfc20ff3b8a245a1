"""The real host with an instant stand-in model, over a generated folder."""

import json
import os
import re
import shutil
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest import mock

from benchmarks.generate import generate
from memory_core.folder.snapshot import take
from memory_core.store.local import seen
from tests.support.api import PLAN, StandIn
from tests.support.folders import read, typed_row
from tests.support.host import Host
from tests.support.tools import ROOT


@contextmanager
def rig(size=0, *, plugin=ROOT):
    """Its model finds the two pairs of duplicates, and merges them."""
    scratch, api = Path(tempfile.mkdtemp()), StandIn()
    host = Host(scratch, api, plugin)
    if size:
        pairs = generate(host.memory, size).pairs
        merges = [
            {"into": a, "from": [b], "content": read(host.memory, a) + read(host.memory, b).split("---\n")[2]}
            for a, b in pairs
        ]
        # A dream over a large folder begins with the newest memories.
        for pair in pairs:
            (host.memory / pair[1]).touch()
        api.on(PLAN, {"merged": merges})
    try:
        yield host, api
    finally:
        host.close()
        api.close()
        shutil.rmtree(scratch, ignore_errors=True)


def mark_as_read(host):
    """As if dreams had read every memory, which at this size would take many."""
    read = {name: note.digest for name, note in take(host.memory).memories.items()}
    with mock.patch.dict(os.environ, host.env, clear=True):
        seen.of(host.memory).set(read=read)


def warmed(host, *arguments, **env):
    """A conversation that has had a turn, so that there is something to fork."""
    talk = host.conversation(*arguments, **env)
    talk.say("Hello.")
    host.idle()
    return talk


def timed(work, *arguments):
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


@contextmanager
def peak_memory(host):
    """The largest high-water mark, in MB, of any of our processes meanwhile. Linux only."""
    marks, done = [0], threading.Event()

    def watch():
        while not done.is_set():
            for worker in host.workers():
                with suppress(OSError, TypeError):
                    while True:
                        marks.append(
                            int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{worker.pid}/status").read_text())[1])
                        )
                        time.sleep(0.002)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield lambda: max(marks) * 1024 / 1e6
    finally:
        done.set()
        watcher.join()


def write_transcripts(directory, megabytes):
    """Five conversations that are mostly tool traffic, as real ones are: 20 rows of 4 KB to each typed message."""
    call = {"type": "assistant", "message": {"role": "assistant", "content": [{"type": "text", "text": "word " * 400}]}}
    result = typed_row([{"type": "tool_result", "content": "output " * 850}])
    traffic = (json.dumps(call) + "\n" + json.dumps(result) + "\n") * 10
    for number in range(5):
        with (directory / f"old-{number}.jsonl").open("w") as file:
            while file.tell() < megabytes * 1e6 / 5:
                file.write(
                    json.dumps(typed_row(f"Please look at the failing test, number {file.tell()}, and fix it."))
                    + "\n"
                    + traffic
                )
