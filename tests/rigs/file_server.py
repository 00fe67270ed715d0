"""A model host on the loopback interface, with the faults of real ones."""

import contextlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class FileServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = {}
        self.requests = []
        """Each one's path and first byte."""
        self.cut_after = None
        self.stall_when_cut = False
        self.ranges = True
        self.closing = threading.Event()

    def offer(self, name, content):
        self.files[f"/{name}"] = content
        return f"{self.url}/{name}"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if server.ranges else 0
        server.requests.append((self.path, start))
        content = server.files.get(self.path)
        if content is None or (start and start >= len(content)):
            self.send_error(404 if content is None else 416)
            return
        self.send_response(206 if start else 200)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(content) - 1}/{len(content)}")
        self.send_header("Content-Length", str(len(content) - start))
        self.end_headers()
        body = content[start:][: server.cut_after]
        with contextlib.suppress(ConnectionError):
            self.wfile.write(body)
        if server.stall_when_cut and start + len(body) < len(content):
            server.closing.wait()

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving():
    with FileServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
