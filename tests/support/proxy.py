"""A proxy on loopback in front of the real server. It injects faults, and can ask for secrets.

A fault is a function from a request, and a way to forward one, to the reply; None hangs up.
"""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    body: bytes
    headers: dict


@dataclass
class _Rule:
    fragment: str
    fault: object
    skip: int
    times: float


class Proxy:
    def __init__(self, upstream, *, tls=None, authorization=None):
        self.requests = []
        self.faults_injected = 0
        self._authorization = authorization
        self._rules = []
        self._lock = threading.Lock()
        self._upstream = httpx.Client(base_url=upstream, timeout=60, trust_env=False)
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.proxy = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def inject(self, fragment, fault, *, skip=0, times=float("inf")):
        """Apply the fault to the requests whose path holds `fragment`, after the first `skip`."""
        self._rules.append(_Rule(fragment, fault, skip, times))

    def heal(self):
        self._rules.clear()

    def close(self):
        self._server.shutdown()
        self._server.server_close()
        self._upstream.close()

    def reply_to(self, request):
        self.requests.append(request)
        if self._authorization and request.headers.get("authorization") != self._authorization:
            reason = f"unable to authenticate [{request.headers.get('authorization')}]"
            return 401, _error("security_exception", reason)
        fault = self._fault_for(request)
        return fault(request, self._forward) if fault else self._forward(request)

    def _fault_for(self, request):
        with self._lock:
            for rule in self._rules:
                if rule.fragment in request.path and rule.times:
                    rule.skip -= 1
                    if rule.skip < 0:
                        rule.times -= 1
                        self.faults_injected += 1
                        return rule.fault
        return None

    def _forward(self, request):
        headers = {"content-type": request.headers.get("content-type", "application/json")}
        reply = self._upstream.request(
            request.method, request.path, content=request.body, headers=headers
        )
        return reply.status_code, reply.json()


class _Server(ThreadingHTTPServer):
    def handle_error(self, request, client_address):
        """A client that times out or distrusts the certificate is what the test wanted."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _serve(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.proxy.reply_to(Request(self.command, self.path, body, headers))
        if reply is None:
            self.close_connection = True
            return
        status, answer = reply
        is_page = isinstance(answer, str)
        content = (answer if is_page else json.dumps(answer)).encode()
        with suppress(OSError):
            self.send_response(status)
            self.send_header("content-type", "text/html" if is_page else "application/json")
            self.send_header("content-length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_DELETE = _serve  # noqa: N815

    def log_message(self, *arguments):
        pass


def _error(kind, reason):
    return {"error": {"type": kind, "reason": reason}}


_OVERLOADED = _error("es_rejected_execution_exception", "the queue is full") | {"status": 429}


def too_many_requests(request, forward):
    return 429, _OVERLOADED


def bad_gateway(request, forward):
    return 502, "<html>Bad Gateway</html>"


def drop_request(request, forward):
    return None


def drop_answer(request, forward):
    forward(request)


def answer_late(request, forward):
    reply = forward(request)
    time.sleep(1.5)
    return reply


def restart(seconds):
    """Loses one answer, is gone for a while, and is then up but not ready for a while."""
    began = []

    def fault(request, forward):
        if not began:
            began.append(time.monotonic())
            return drop_answer(request, forward)
        elapsed = time.monotonic() - began[0]
        if elapsed < seconds / 2:
            return None
        if elapsed < seconds:
            return 503, _error("cluster_block_exception", "state not recovered")
        return forward(request)

    return fault


def reject_items(is_rejected, outcome=_OVERLOADED):
    """Keeps the chosen ids of a bulk request from the server, and reports them as failed."""

    def fault(request, forward):
        lines = request.body.splitlines(keepends=True)
        pairs = list(zip(lines[::2], lines[1::2], strict=True))
        rejected = [is_rejected(next(iter(json.loads(head).values()))["_id"]) for head, _ in pairs]
        body = b"".join(b"".join(pair) for pair, no in zip(pairs, rejected, strict=True) if not no)
        done = iter(forward(replace(request, body=body))[1]["items"] if body else [])
        items = [{"index": outcome} if no else next(done) for no in rejected]
        return 200, {"errors": any(rejected), "items": items}

    return fault


def _spoil_last_search(spoil):
    def fault(request, forward):
        status, answer = forward(request)
        if "hits" in (last := answer.get("responses", [answer])[-1]):
            del last["hits"]["hits"][:1]
            spoil(last)
        return status, answer

    return fault


failed_shard = _spoil_last_search(lambda search: search["_shards"].update(failed=1))
absent_shard = _spoil_last_search(lambda search: search["_shards"].update(total=99))
timed_out_shard = _spoil_last_search(lambda search: search.update(timed_out=True))


def reject_last_search(request, forward):
    status, answer = forward(request)
    answer["responses"][-1] = _OVERLOADED
    return status, answer
