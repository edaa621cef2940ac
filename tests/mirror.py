"""A loopback server that stands in for the repository of the public datasets."""

import contextlib
import http.server
import threading
from types import SimpleNamespace


@contextlib.contextmanager
def serving(monkeypatch):
    """Serves `files` by their names, and records each request."""
    state = SimpleNamespace(files={}, requests=[])

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append(self.path)
            content = state.files.get(self.path.rpartition("/")[2])
            self.send_response(404 if content is None else 200)
            self.end_headers()
            self.wfile.write(content or b"")

        def log_message(self, *arguments):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as running:
        monkeypatch.setenv("INTERP_MIRROR", f"http://127.0.0.1:{running.server_port}/data/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield state
        running.shutdown()


def published(shared):
    return {path.name: path.read_bytes() for path in (shared / "data/published").iterdir()}
