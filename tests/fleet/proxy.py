"""A bad link between senders and a receiver."""

import collections
import contextlib
import http.client
import http.server
import threading

FAULTS = ["lose reply", "lose request", "hold", "repeat", "garble", "502"]


class Handler(http.server.BaseHTTPRequestHandler):
    def serve(self):
        proxy = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = (self.command, self.path, body, dict(self.headers))
        fault = proxy.next_fault(body)
        if fault == "hold":
            proxy.held.append(request)
        if fault in ("hold", "lose request"):
            return
        if fault == "502":
            return self.reply(502, b"<h1>Bad Gateway</h1>", {})
        if fault == "garble":
            request = (*request[:2], body[:-1] + bytes([body[-1] ^ 1]), request[3])
        with contextlib.suppress(OSError, http.client.HTTPException):
            answer = proxy.forward(request)
            if fault == "repeat":
                answer = proxy.forward(request)
            if fault != "lose reply":
                self.reply(*answer)

    do_GET = do_POST = serve

    def reply(self, status, body, headers):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Proxy(http.server.ThreadingHTTPServer):
    """Each of `faults` befalls one batch that `picks`, and `always` all of them."""

    request_queue_size = 128

    def __init__(self, fleet, target):
        super().__init__(("127.0.0.1", 0), Handler)
        self.target = target
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.faults = collections.deque()
        self.always = None
        self.picks = lambda _body: True
        self.happened = collections.Counter()
        self.held = []
        self.lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=[0.02]).start()
        fleet.stack.callback(self.server_close)
        fleet.stack.callback(self.shutdown)

    def next_fault(self, body):
        with self.lock:
            if not body or not self.picks(body):
                return None
            fault = self.faults.popleft() if self.faults else self.always
            self.happened[fault] += 1
            return fault

    def forward(self, request):
        connection = http.client.HTTPConnection("127.0.0.1", self.target.port, timeout=60)
        with contextlib.closing(connection):
            connection.request(*request)
            reply = connection.getresponse()
            kept = {k: v for k, v in reply.getheaders() if k.startswith("Sketchdb-")}
            return reply.status, reply.read(), kept

    def release(self):
        """Lets the held batches arrive at last, and returns their statuses."""
        statuses = []
        while self.held:
            with contextlib.suppress(OSError, http.client.HTTPException):
                statuses.append(self.forward(self.held.pop(0))[0])
        return statuses

    def handle_error(self, *_):
        """A killed sender leaves half a request."""
