"""Kaggle, the Hugging Face hub and W&B as servers on loopback, with the faults of real ones."""

import gzip
import hashlib
import io
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from zipfile import ZipFile

STALL, HANG_UP, CUT_SHORT = "stall", "hang up", "cut short"


def zipped(files):
    with ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


class Service(ThreadingHTTPServer):
    """Meets each request with the next of `faults`, and after them with `outage`, if that is set.

    A fault is a status, STALL, HANG_UP, CUT_SHORT, or None for a proper answer.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.faults, self.outage, self.retry_after = [], None, 0
        self.requests = []
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients that give up break the pipe."""

    def fault(self, path):
        return self.faults.pop(0) if self.faults else self.outage

    def answer(self, path, body):
        """The headers and the body of a proper answer."""
        raise NotImplementedError


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        service = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Content-Encoding") == "gzip":
            body = gzip.decompress(body)
        service.requests.append((self.command, self.path, body))
        fault = service.fault(self.path)
        if fault == STALL:
            service.closing.wait()
        if fault in (STALL, HANG_UP):
            return
        if isinstance(fault, int):
            status, headers, content = fault, {"Retry-After": service.retry_after}, b""
        else:
            status, (headers, content) = 200, service.answer(self.path, body)
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content[: len(content) // 2] if fault == CUT_SHORT else content)

    do_GET = do_HEAD = do_POST = do_PUT = respond

    def log_message(self, *_):
        pass


class Kaggle(Service):
    def __init__(self, files):
        super().__init__()
        self.archive = zipped(files)
        # kagglehub's addresses are fixed, so this server is the proxy for its plain-HTTP one.
        self.environment = {
            "KAGGLE_API_ENVIRONMENT": "LOCALHOST",
            "http_proxy": self.url,
            "no_proxy": "127.0.0.1",
            "KAGGLE_API_TOKEN": "token",
        }

    def answer(self, path, body):
        assert path.endswith("/competitions.CompetitionApiService/DownloadDataFiles")
        return {"Content-Type": "application/zip"}, self.archive


class Hub(Service):
    """Serves one file under any name."""

    def __init__(self, content):
        super().__init__()
        self.content = content

    @property
    def downloads(self):
        return sum(method == "GET" and "/resolve/" in path for method, path, _ in self.requests)

    def fault(self, path):
        return super().fault(path) if "/resolve/" in path else 404

    def answer(self, path, body):
        digest = hashlib.sha1(self.content).hexdigest()
        return {"ETag": f'"{digest}"', "X-Repo-Commit": digest}, self.content


class Wandb(Service):
    """Keeps each run's settings and history. `once_started` is an outage that a run sets off."""

    def __init__(self):
        super().__init__()
        self.runs, self.history, self.files = {}, {}, set()
        self.once_started = self.stream_fault = None
        self.environment = {"WANDB_BASE_URL": self.url, "WANDB_API_KEY": "f00d" * 10}

    def fault(self, path):
        return (path.endswith("/file_stream") and self.stream_fault) or super().fault(path)

    def answer(self, path, body):
        content = {}
        if path == "/graphql":
            query = json.loads(body)
            operation = re.search(r"(?:query|mutation) (\w+)", query["query"])[1]
            content = {"data": self._resolve(operation, query.get("variables") or {})}
        elif path.endswith("/file_stream"):
            lines = json.loads(body).get("files", {}).get("wandb-history.jsonl", {})
            rows = self.history.setdefault(path.split("/")[-2], [])
            rows += map(json.loads, lines.get("content", []))
        return {"Content-Type": "application/json"}, json.dumps(content).encode()

    def _resolve(self, operation, variables):
        if operation == "UpsertBucket":
            name = variables["name"]
            run = self.runs.setdefault(name, {})
            run |= {key: value for key, value in variables.items() if value is not None}
            self.outage = self.once_started
            project = {"id": "p", "name": "tse", "entity": {"id": "e", "name": "team"}}
            return {"upsertBucket": {"bucket": {"id": name, "name": name, "project": project}}}
        if operation == "CreateRunFiles":
            self.files.update(names := variables["files"])
            files = [{"name": name, "uploadUrl": f"{self.url}/upload"} for name in names]
            return {"createRunFiles": {"runID": "r", "uploadHeaders": [], "files": files}}
        if operation == "CreateArtifact":
            return {"createArtifact": {"artifact": {"id": "a", "state": "COMMITTED"}}}
        viewer = {"id": "u", "entity": "team", "username": "me", "teams": {"edges": []}}
        return {"viewer": viewer, "serverInfo": {"features": []}, "model": None, "project": None}
