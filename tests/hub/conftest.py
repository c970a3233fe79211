"""As much of the Hub's HTTP API as its client uses to push and to download."""

import base64
import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest
from huggingface_hub import constants

TOKEN = "hf_for_the_mock"
_ROUTE = re.compile(r"(?:/api/models)?/([^/]+/[^/]+)(?:/([^/]+)/([^/]+)(?:/(.+))?)?")


@dataclass
class Repo:
    private: bool
    commits: dict = field(default_factory=lambda: {"0" * 40: {}})  # each one's files
    refs: dict = field(default_factory=lambda: {"main": "0" * 40})

    @property
    def files(self):
        return self.commits[self.refs["main"]]

    def commit(self, files):
        commit = hashlib.sha1(repr((len(self.commits), list(files))).encode()).hexdigest()
        self.commits[commit], self.refs["main"] = self.files | files, commit
        return commit


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos, self.requests = {}, []

    def publish(self, name, folder):
        self.repos[name] = Repo(private=False)
        self.repos[name].commit({path.name: path.read_bytes() for path in folder.iterdir()})


class _Handler(BaseHTTPRequestHandler):
    def handle_any(self):
        path, repos = unquote(urlsplit(self.path).path), self.server.repos
        self.server.requests.append(path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        is_owner = self.headers.get("Authorization") == f"Bearer {TOKEN}"
        if self.command == "POST" and not is_owner:
            return self.send({"error": "Invalid username or password."}, 401)
        if path == "/api/validate-yaml":
            return self.send({})
        if path == "/api/repos/create":
            asked = json.loads(body)
            name = f"{asked['organization']}/{asked['name']}"
            status = 409 if name in repos else 200
            private = asked.get("private") or asked.get("visibility") == "private"
            repos.setdefault(name, Repo(private))
            return self.send({"url": f"{self.server.url}/{name}"}, status)

        name, action, revision, file = _ROUTE.fullmatch(path).groups()
        if not (repo := repos.get(name)) or (repo.private and not is_owner):
            return self.send({}, 404 if is_owner else 401, **{"X-Error-Code": "RepoNotFound"})
        if (commit := repo.refs.get(revision or "main", revision)) not in repo.commits:
            return self.send({}, 404, **{"X-Error-Code": "RevisionNotFound"})
        return self.act(action or "revision", name, repo, commit, file, body)

    do_GET = do_HEAD = do_POST = handle_any

    def act(self, action, name, repo, commit, file, body):
        files = repo.commits[commit]
        match action:
            case "revision":
                siblings = [{"rfilename": path} for path in files]
                self.send(
                    {"id": name, "sha": commit, "private": repo.private, "siblings": siblings}
                )
            case "tree":
                self.send(
                    [
                        {"type": "file", "path": path, "size": len(data), "oid": _oid(data)}
                        for path, data in files.items()
                    ]
                )
            case "resolve":
                self.send(files[file], ETag=_oid(files[file]), **{"X-Repo-Commit": commit})
            case "preupload":
                mode = {"uploadMode": "regular", "shouldIgnore": False}
                self.send({"files": [each | mode for each in json.loads(body)["files"]]})
            case "commit":
                lines = map(json.loads, body.splitlines())
                added = [line["value"] for line in lines if line["key"] == "file"]
                new = repo.commit(
                    {each["path"]: base64.b64decode(each["content"]) for each in added}
                )
                self.send({"commitOid": new, "commitUrl": f"{self.server.url}/{name}/commit/{new}"})
            case "tag":
                repo.refs[json.loads(body)["tag"]] = commit
                self.send({})

    def send(self, content, status=200, **headers):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(data)}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def log_message(self, *_):
        pass


def _oid(data):
    return hashlib.sha1(data).hexdigest()


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with Hub() as hub:
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        # The client has already read its environment variables into these.
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, hub.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("HF_TOKEN", TOKEN)
        monkeypatch.chdir(tmp_path)
        yield hub
        hub.shutdown()
