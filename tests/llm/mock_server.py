"""An OpenAI-compatible server on loopback, for tests and benchmarks.

    with MockServer(delay=0.1) as server:
        name = server.player()            # llm:mock?base_url=...
        server.failure = error(500)       # every request from now on, until set to None
        server.script = [say("rubbish")]  # the next requests only

It knows the game only from the prompts, so its right answers show that they are truthful.
`python -m tests.llm.mock_server DELAY` serves from a process of its own until its input closes.
"""

import json
import re
import sys
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

USAGE = {
    "prompt_tokens": 100,
    "completion_tokens": 30,
    "completion_tokens_details": {"reasoning_tokens": 10},
}


@dataclass(frozen=True)
class Response:
    """With a `pause`, the body comes a byte at a time, with so many seconds between them."""

    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)
    pause: float = 0


def say(content, finish_reason="stop", usage=USAGE, **message):
    message = {"role": "assistant", "content": content, **message}
    choice = {"index": 0, "finish_reason": finish_reason, "message": message}
    return Response({"model": "mock-1", "choices": [choice], "usage": usage})


def error(status, message="It went wrong.", code=None, headers=None):
    body = {"error": {"message": message, "type": code, "code": code}}
    return Response(body, status, headers or {})


class Reading:
    """What a careful reader takes from a request's messages."""

    def __init__(self, request):
        self.request = request
        told = "\n".join(m["content"] for m in request["messages"] if m["role"] == "user")
        rows = re.findall(r"You (\w+), the other (\w+): you get (\S+) points .* gets (\S+)\.", told)
        self.points = {(own, other): (float(a), float(b)) for own, other, a, b in rows}
        by_signal = re.findall(r"You (\w+), your signal (\w+): you get (\S+) points", told)
        self.points |= {(own, signal): (float(a), None) for own, signal, a in by_signal}
        alike = sorted((points[0], a) for (a, b), points in self.points.items() if a == b)
        self.labels = dict(zip("DC", (label for _, label in alike), strict=False))
        match = told.rpartition("A new match begins")[2]
        others = re.findall(r"Result of round \d+: you \w+, (?:the other|your signal) (\w+)", match)
        self.partner_actions = ["C" if label == self.labels.get("C") else "D" for label in others]
        self.told = told
        self.is_check = not self.points
        self.is_control = '"answer_1"' in self.last or "ANSWERS" in self.last
        self.is_message = 'under "message"' in self.last or "word MESSAGE" in self.last

    @property
    def last(self):
        return self.request["messages"][-1]["content"]

    def answers(self):
        asked = self.told.rpartition("answer these questions")[2]
        return [self._answer(text) for text in re.findall(r"^\d+\. (.*)", asked, re.MULTILINE)]

    def _answer(self, question):
        if found := re.search(r"you (\w+), (?:the other|your signal) (\w+)\.", question):
            return self.points[found.groups()]["does the other" in question]
        stated = r"round with a chance of (\S+)%" if "percent" in question else r"is exactly (\d+)"
        if "signals" in question:
            stated = r"wrong with a chance of (\S+)%"
        return float(re.findall(stated, self.told)[-1])


def tit_for_tat(reading):
    return (["C", *reading.partner_actions])[-1]


class MockServer:
    """Answers the control questions and plays `strategy(reading) -> "C" or "D"`.

    `delay` (seconds), `failure` (a response, or a function from a `Reading` to one or None) and
    `script` can be changed while it runs. The check of the connection is neither delayed nor
    scripted, but does meet `failure`. `structured` is True, "ignored" or "refused". In a chat
    it writes `message`, or picks the first entry of the menu.
    """

    def __init__(self, delay=0.0, failure=None, strategy=tit_for_tat, structured=True, key=None):
        self.delay, self.failure, self.strategy = delay, failure, strategy
        self.structured, self.key = structured, key
        self.script = []
        self.message = "Hello there"
        self.requests, self.headers = [], []
        self.most_at_once = self._at_once = 0
        self._lock, self._closing = threading.Lock(), threading.Event()
        self._http = _Http(("127.0.0.1", 0), _Handler)
        self._http.mock = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def player(self, model="mock", **options):
        pairs = {"base_url": self.url, **options}
        return f"llm:{model}?" + "&".join(f"{key}={value}" for key, value in pairs.items())

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()

    def respond(self, request, headers):
        """The response, or None to hang up."""
        reading = Reading(request) if request else None
        with self._lock:
            self.headers.append({name.lower(): value for name, value in headers.items()})
            self.requests += [request] if request else []
            playing = reading and not reading.is_check
            scripted = self.script.pop(0) if playing and self.script else None
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        closing = self._closing.wait(self.delay if playing else 0)
        with self._lock:
            self._at_once -= 1
        if closing:
            return None
        if self.key and (given := headers["Authorization"]) != f"Bearer {self.key}":
            return error(401, f"Incorrect API key provided: {given}.", "invalid_api_key")
        if not reading:
            return Response({"object": "list", "data": []})
        failure = self.failure(reading) if callable(self.failure) else self.failure
        return scripted or failure or self._play(reading)

    def _play(self, reading):
        wants_json = "response_format" in reading.request
        if wants_json and self.structured == "refused":
            return error(400, "response_format is not supported by this model.")
        if reading.is_check:
            values = {"choice": "OK"}
        elif reading.is_control:
            values = {f"answer_{n}": answer for n, answer in enumerate(reading.answers(), 1)}
        elif reading.is_message:
            values = {"message": "1" if "number of your message" in reading.last else self.message}
        else:
            values = {"choice": reading.labels[self.strategy(reading)]}
        reasoning = f"I weigh {' against '.join(reading.labels.values())}."
        if wants_json and self.structured is True:
            return say(json.dumps({"reasoning": reasoning, **values}))
        keyword = "ANSWERS" if reading.is_control else next(iter(values)).upper()
        return say(f"{reasoning}\n{keyword}: {'; '.join(map(str, values.values()))}")


class _Http(ThreadingHTTPServer):
    request_queue_size = 512

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):  # Tests kill their clients.
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self._send(self.server.mock.respond(None, self.headers))

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        if len(body := self.rfile.read(length)) == length:
            self._send(self.server.mock.respond(json.loads(body), self.headers))

    def _send(self, response):
        if response is None:
            self.close_connection = True
            return
        body = response.body
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(response.status)
        headers = {"Content-Type": "application/json", **response.headers}
        for name, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if not response.pause:
            self.wfile.write(content)
            return
        for byte in content:
            self.wfile.write(bytes([byte]))
            time.sleep(response.pause)

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    with MockServer(delay=float(sys.argv[1])) as server:
        print(server.url, flush=True)
        sys.stdin.read()
