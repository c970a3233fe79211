"""`tse serve`: predictions over HTTP."""

import ipaddress
import os
import signal
import socket
import sys
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

import uvicorn

from tse.errors import InputError
from tse.inference.workers import available_cores
from tse.server import worker
from tse.server.metrics import SHARED_FOLDER
from tse.server.settings import Limits, Settings, checked_token

_MOST_CONNECTIONS = 4096


def run(
    *,
    models: list[str],
    device: str,
    head: str | None,
    any_language: bool,
    host: str,
    port: int,
    workers: int,
    token: str | None,
    no_token: bool,
    **limits: Any,
) -> None:
    token = _chosen_token(token, no_token, is_local=_is_loopback(host, port))
    cores = None if workers == 1 else max(1, available_cores() // workers)
    settings = Settings(models, device, cores, head, any_language, token, Limits(**limits))
    app = worker.app_from(settings)  # even for several workers, so that a fault gets one message
    serve = partial(
        uvicorn.run,
        host=host,
        port=port,
        access_log=False,  # a client may put a post in the URL
        proxy_headers=False,
        limit_concurrency=_MOST_CONNECTIONS,
        timeout_keep_alive=75,  # longer than a load balancer's usual 60, or it would see resets
        timeout_graceful_shutdown=round(3 * settings.limits.max_wait) + 1,
        timeout_worker_healthcheck=60,
    )
    # uvicorn finishes what it has accepted, and then passes the signal on.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    if workers == 1:
        serve(app)
        return
    del app
    with TemporaryDirectory(prefix="tse-metrics-") as folder:
        os.environ.update({worker.SETTINGS: settings.to_json(), SHARED_FOLDER: folder})
        serve(f"{worker.__name__}:app_from_environment", factory=True, workers=workers)


def _is_loopback(host: str, port: int) -> bool:
    try:
        found = socket.getaddrinfo(host or None, port, flags=socket.AI_PASSIVE)
    except (OSError, UnicodeError):
        raise InputError(f"--host {host} is not an address or a name that resolves.") from None
    return all(ipaddress.ip_address(address[0]).is_loopback for *_, address in found)


def _chosen_token(token: str | None, no_token: bool, *, is_local: bool) -> str | None:
    if no_token:
        return None
    token = os.environ.get("TSE_TOKEN") if token is None else token
    if token is None:
        if is_local:
            return None
        raise InputError(
            "Other machines could reach this address. Set TSE_TOKEN to a secret for clients to "
            "send, or add --no-token to let anyone in."
        )
    return checked_token(token)
