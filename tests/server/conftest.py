import threading
import time
from contextlib import ExitStack

import httpx
import pytest
import uvicorn

import tse
from tse.server.app import create_app
from tse.server.settings import Limits


@pytest.fixture(scope="session")
def model():
    return tse.load()


@pytest.fixture
def serve(model):
    """Start the app on a free port, in a thread, and return a client for it."""

    def serve(predictor=model, token=None, **limits):
        app = create_app(predictor, token=token, limits=Limits(**limits))
        server = uvicorn.Server(uvicorn.Config(app, port=0, log_config=None))
        thread = threading.Thread(target=server.run, daemon=True)
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        while thread.is_alive() and not server.started:
            time.sleep(0.005)
        port = server.servers[0].sockets[0].getsockname()[1]
        url = f"http://127.0.0.1:{port}"
        return stack.enter_context(httpx.Client(base_url=url, timeout=60, trust_env=False))

    with ExitStack() as stack:
        yield serve
