"""A stand-in for the Messages API on loopback. It is the only thing that the tests script."""

import json
import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

GATE, SURVEY, PLAN = "dream-pass:gate", "dream-pass:survey", "dream-pass"
LEARN = "dream-pass:learn"
JUDGE, WRITER = "memory-fork:judge", "memory-fork"
MAIN, COMPACTION = "main", "compaction"
# Seconds to wait for what is bound to happen. Only a failing test waits this long, so it can allow for busy cores.
PATIENCE = 180

_TAG = re.compile(r"^\[((?:dream-pass|memory-fork)[:\w]*)\] This message comes from", re.MULTILINE)
_DEFAULTS = {GATE: "NO", SURVEY: "{}", PLAN: "{}", JUDGE: "SKIP", WRITER: "{}", COMPACTION: "<summary>Short.</summary>"}
_DEFAULTS[LEARN] = "{}"
_ids = count()


@dataclass
class Status:
    code: int


@dataclass
class Tool:
    name: str
    input: dict


@dataclass
class Cut:
    """A reply that ends for another reason than being finished, or with None, whose stream just stops."""

    text: str
    stop_reason: str | None = "max_tokens"


@dataclass
class BrokenOff:
    """A stream that begins well, and then carries an error of this type."""

    kind: str = "overloaded_error"


class Held:
    """A reply that waits until the test lets it go, or ends."""

    def __init__(self, reply):
        self.reply = reply
        self.asked = threading.Event()
        self.release = threading.Event()

    def __call__(self, request):
        self.asked.set()
        self.release.wait()
        return self.reply

    def wait(self):
        assert self.asked.wait(PATIENCE), "the request never came"


class Request:
    def __init__(self, body):
        self.body = body
        self.at = time.monotonic()
        self.model = body["model"]
        self.system = _text(body.get("system", ""))
        self.everything = "\n".join(_text(message["content"]) for message in body["messages"])
        self.content = next(each["content"] for each in reversed(body["messages"]) if each["role"] == "user")
        self.text = _text(self.content)
        tag = _TAG.search(self.text)
        is_compaction = "<summary>" in self.text and "summary of the conversation" in self.text
        self.tag = tag[1] if tag else COMPACTION if is_compaction else MAIN if body.get("tools") else "other"
        # What the plugin added, as against the conversation that a fork carries.
        self.prompt = self.text[tag.start() :] if tag else ""
        self.is_fork = bool(tag and body.get("tools"))
        if tag and not self.is_fork and len(body["messages"]) > 1:  # It continues an earlier request of ours.
            self.prompt = self.everything


class StandIn:
    def __init__(self):
        self.requests = []
        # What each answer says that it read from the cache. With none, the host takes the cache to be cold.
        self.cached_tokens = 0
        self._scripts = {}
        self._held = []
        self._lock = threading.Lock()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.daemon_threads = True
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def on(self, tag, *replies):
        """Give these replies in turn, and the last one from then on."""
        self._scripts[tag] = list(replies)
        self._held += [reply for reply in replies if isinstance(reply, Held)]

    def seen(self, tag):
        return [request for request in self.requests if request.tag == tag]

    @property
    def ours(self):
        return [request for request in self.requests if request.prompt]

    def reply_to(self, request):
        with self._lock:
            self.requests.append(request)
            script = self._scripts.get(request.tag) or [_DEFAULTS.get(request.tag, "Done.")]
            reply = script.pop(0) if len(script) > 1 else script[0]
        return reply(request) if callable(reply) else reply

    def close(self):
        for held in self._held:
            held.release.set()
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    # The default of 5 drops connections when several hosts call at once and this thread is waiting for a core.
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if "count_tokens" in self.path:
            return self._send(200, "application/json", json.dumps({"input_tokens": 1}))
        request = Request(body)
        reply = self.server.stand_in.reply_to(request)
        if isinstance(reply, Status):
            error = {"type": "error", "error": {"type": "api_error", "message": "scripted"}}
            return self._send(reply.code, "application/json", json.dumps(error))
        if isinstance(reply, BrokenOff):
            error = json.dumps({"type": "error", "error": {"type": reply.kind, "message": "scripted"}})
            begun = "".join(_events(_message(request, Cut('{"removed": [', None))))
            return self._send(200, "text/event-stream", f"{begun}event: error\ndata: {error}\n\n")
        message = _message(request, reply)
        message["usage"]["cache_read_input_tokens"] = self.server.stand_in.cached_tokens
        if body.get("stream"):
            return self._send(200, "text/event-stream", "".join(_events(message)))
        return self._send(200, "application/json", json.dumps(message))

    def _send(self, status, kind, text):
        data = text.encode()
        with suppress(OSError):  # The client may have been cancelled.
            self.send_response(status)
            self.send_header("content-type", kind)
            self.send_header("content-length", str(len(data)))
            self.send_header("x-should-retry", "false")
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


def _text(content):
    if isinstance(content, str):
        return content
    return "\n".join(part.get("text") or _text(part.get("content", "")) for part in content)


def _message(request, reply):
    beside = []
    if isinstance(reply, list):  # Several calls at once.
        *beside, reply = reply
    if isinstance(reply, Tool):
        part, stop = _tool_use(reply), "tool_use"
    elif isinstance(reply, Cut):
        part, stop = {"type": "text", "text": reply.text}, reply.stop_reason
    else:
        part, stop = {"type": "text", "text": reply if isinstance(reply, str) else json.dumps(reply)}, "end_turn"
    usage = {"input_tokens": len(request.text) // 4, "output_tokens": len(json.dumps(part)) // 4}
    identity = {"id": f"msg_{next(_ids)}", "type": "message", "role": "assistant", "model": request.model}
    return identity | {
        "content": [*map(_tool_use, beside), part],
        "stop_reason": stop,
        "stop_sequence": None,
        "usage": usage,
    }


def _tool_use(tool):
    return {"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": tool.name, "input": tool.input}


def _events(message):
    def event(kind, **fields):
        return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"

    yield event("message_start", message=message | {"content": [], "stop_reason": None})
    for index, part in enumerate(message["content"]):
        if part["type"] == "text":
            empty, delta = part | {"text": ""}, {"type": "text_delta", "text": part["text"]}
        else:
            empty, delta = part | {"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(part["input"])}
        yield event("content_block_start", index=index, content_block=empty)
        yield event("content_block_delta", index=index, delta=delta)
        if message["stop_reason"]:
            yield event("content_block_stop", index=index)
    if message["stop_reason"]:
        yield event(
            "message_delta",
            delta={"stop_reason": message["stop_reason"], "stop_sequence": None},
            usage=message["usage"],
        )
        yield event("message_stop")
