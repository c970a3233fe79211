import json
import re
import shlex
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from subprocess import PIPE, STDOUT

import httpx
import pytest

from tests.helpers import ROOT, run
from tests.test_docs import blocks
from tse.cli import main


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["--host", "0.0.0.0"], "Set TSE_TOKEN"),
        (["--host", ""], "Set TSE_TOKEN"),
        (["--token", " "], "not empty"),
        (["--token", "secret", "--workers", "2"], "missing doesn't exist"),
    ],
)
def test_it_refuses_to_start(arguments, reason):
    with pytest.raises(SystemExit, match=reason):
        main(["serve", "-m", "missing", *arguments])


@contextmanager
def running(*arguments, workers=1):
    """The command on a free port. It has that `port`, and `read_until` adds to its `log`."""
    command = [sys.executable, "-m", *arguments, "--port", "0", "--workers", str(workers)]
    with subprocess.Popen(command, stdout=PIPE, stderr=STDOUT, text=True) as server:

        def read_until(words, count=1):
            while server.log.count(words) < count:
                server.log += (line := server.stdout.readline())
                assert line, server.log

        server.log, server.read_until = "", read_until
        try:
            read_until("startup complete", workers)
            read_until("running on")
            server.port = int(re.search(r"http://127.0.0.1:(\d+)", server.log)[1])
            yield server
        finally:
            server.terminate()


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_the_manuals_commands_run():
    lines = blocks(ROOT / "docs" / "deployment.md", "console")[0].splitlines()
    start, *requests = (shlex.split(line.strip("$&")) for line in lines)
    with running(*start) as server:
        answers, health = (
            json.loads(run([*(word.replace("8000", str(server.port)) for word in words), "-s"]))
            for words in requests
        )
    assert [each["label"] for each in answers["predictions"]] == ["positive", "negative"]
    assert health["status"] == "ok"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
@pytest.mark.parametrize("workers", [1, 2])
def test_sigterm_finishes_what_was_accepted_and_no_post_is_logged(workers, monkeypatch):
    monkeypatch.setenv("TSE_TOKEN", "sesame\n")
    with running("tse", "serve", workers=workers) as server:
        headers = {"Authorization": "Bearer sesame", "Connection": "close"}
        with httpx.Client(base_url=f"http://127.0.0.1:{server.port}", trust_env=False) as client:
            assert client.get("/metrics").status_code == 401
            for _ in range(10):
                client.post("/predict?private", json={"texts": ["private"]}, headers=headers)
            counts = client.get("/metrics", headers=headers).text
        assert 'tse_requests_total{status="200"} 10.0' in counts

        body = json.dumps({"texts": ["I love it"]}).encode()
        head = f"POST /predict HTTP/1.1\r\nHost: x\r\nContent-Length: {len(body)}\r\n"
        head += "Authorization: Bearer sesame\r\nExpect: 100-continue\r\n\r\n"
        with socket.create_connection(("127.0.0.1", server.port)) as connection:
            connection.sendall(head.encode())
            assert b"100 Continue" in connection.recv(100)
            server.terminate()
            server.read_until("Waiting for connections to close")
            connection.sendall(body)
            assert b'"label":"positive"' in connection.makefile("rb").read()
        log = server.log + server.stdout.read()
        assert server.wait() == 0
    assert "private" not in log
    assert "Traceback" not in log
