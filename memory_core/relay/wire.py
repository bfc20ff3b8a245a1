"""The pipe to the relay."""

import _thread
import json
import queue
import threading
from typing import BinaryIO

from memory_core.base.text import encode
from memory_core.base.values import Value
from memory_core.relay.messages import Ask


class Wire:
    def __init__(self, down: BinaryIO, up: BinaryIO) -> None:
        self._up = up
        self._lines: queue.Queue[bytes] = queue.Queue()
        threading.Thread(target=self._listen, args=[down], daemon=True).start()

    def receive(self) -> bytes:
        line = self._lines.get()
        if not line:
            raise KeyboardInterrupt
        # JavaScript can cut a character in half, and pydantic would refuse the line for it.
        return encode(json.dumps(json.loads(line), ensure_ascii=False))

    def send(self, *messages: Value) -> None:
        for message in messages:
            self._up.write(json.dumps(message.model_dump(mode="json")).encode() + b"\n")
        self._up.flush()

    def ask(self, request: Ask) -> bytes:
        self.send(request)
        return self.receive()

    def _listen(self, down: BinaryIO) -> None:
        """A host that is killed sends no signal. The end of our input is the only sign, and it cancels the job."""
        for line in down:
            self._lines.put(line)
        _thread.interrupt_main()
        self._lines.put(b"")
