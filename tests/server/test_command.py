import json
import re
import socket
import subprocess
import sys
import time

import httpx
import pytest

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


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
@pytest.mark.parametrize("workers", [1, 2])
def test_sigterm_finishes_what_was_accepted_and_no_post_is_logged(workers, monkeypatch):
    monkeypatch.setenv("TSE_TOKEN", "sesame\n")
    command = [sys.executable, "-m", "tse", "serve", "--port", "0", "--workers", str(workers)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, **pipes) as server:
        try:
            log = ""
            while log.count("startup complete") < workers or "running on" not in log:
                log += (line := server.stdout.readline())
                assert line, log
            port = int(re.search(r"http://127.0.0.1:(\d+)", log)[1])
            headers = {"Authorization": "Bearer sesame", "Connection": "close"}
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client:
                assert client.get("/metrics").status_code == 401
                for _ in range(10):
                    client.post("/predict?private", json={"texts": ["private"]}, headers=headers)
                counts = client.get("/metrics", headers=headers).text
            assert 'tse_requests_total{status="200"} 10.0' in counts

            body = json.dumps({"texts": ["I love it"]}).encode()
            head = f"POST /predict HTTP/1.1\r\nHost: x\r\nContent-Length: {len(body)}\r\n"
            head += "Authorization: Bearer sesame\r\nExpect: 100-continue\r\n\r\n"
            with socket.create_connection(("127.0.0.1", port)) as connection:
                connection.sendall(head.encode())
                assert b"100 Continue" in connection.recv(100)
                server.terminate()
                while "Shutting down" not in log:
                    log += (line := server.stdout.readline())
                    assert line, log
                time.sleep(0.3)
                connection.sendall(body)
                assert b'"label":"positive"' in connection.makefile("rb").read()
            log += server.communicate(timeout=60)[0]
        finally:
            server.terminate()
    assert server.returncode == 0
    assert "private" not in log
    assert "Traceback" not in log
