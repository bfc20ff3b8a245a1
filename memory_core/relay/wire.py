"""The pipe to the relay."""

import _thread
import json
import queue
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO, Literal

from memory_core.base.text import encode
from memory_core.base.values import Value
from memory_core.folder.names import INDEX
from memory_core.relay.messages import Ask, MayRead, MayWrite, Occurrences


class Wire:
    def __init__(self, down: BinaryIO, up: BinaryIO) -> None:
        self._down, self._up = down, up
        self._lines: queue.Queue[bytes] = queue.Queue()

    def first_line(self) -> bytes:
        return _whole(self._down.readline())

    def listen(self) -> None:
        """From here on, the end of our input cancels the job."""
        threading.Thread(target=self._listen, daemon=True).start()

    def receive(self) -> bytes:
        return _whole(self._lines.get())

    def send(self, *messages: Value) -> None:
        for message in messages:
            self._up.write(json.dumps(message.model_dump(mode="json")).encode() + b"\n")
        self._up.flush()

    def ask(self, request: Ask | MayRead | MayWrite | Occurrences) -> bytes:
        self.send(request)
        return self.receive()

    def is_writing_denied(self, folder: Path) -> bool:
        """Only a rule counts. A mode, such as plan mode, holds Claude back for a while and says nothing of us."""
        verdict = json.loads(self.ask(MayWrite(path=str(folder / INDEX))))
        return verdict.get("decision") == "deny" and bool(verdict.get("rule"))

    def rule_on_reading(self, path: Path) -> Literal["deny", "ask"] | None:
        """Again only a rule counts. The host also asks about any file outside the project, and names no rule then."""
        verdict = json.loads(self.ask(MayRead(path=str(path))))
        if verdict.get("decision") == "allow" or not verdict.get("rule"):
            return None
        return "deny" if verdict["decision"] == "deny" else "ask"

    def occurrences(self, agent: str, texts: Sequence[str]) -> list[int]:
        return list(json.loads(self.ask(Occurrences(agent=agent, texts=tuple(texts))))) if texts else []

    def _listen(self) -> None:
        """A host that is killed sends no signal. The end of our input is the only sign, and it cancels the job."""
        for line in self._down:
            self._lines.put(line)
        _thread.interrupt_main()
        self._lines.put(b"")


def _whole(line: bytes) -> bytes:
    if not line:
        raise KeyboardInterrupt
    # JavaScript can cut a character in half, and pydantic would refuse the line for it.
    return encode(json.dumps(json.loads(line), ensure_ascii=False))
