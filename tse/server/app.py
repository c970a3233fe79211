"""The service's routes."""

import asyncio
import hmac
import json
import time
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import HTMLResponse
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import ValidationError
from pydantic_core import to_json
from starlette.requests import ClientDisconnect

from tse.errors import InputError, printable
from tse.inference.predictor import Predictor
from tse.server.answering import Answer, Query, QueryReader, answer_queries
from tse.server.batcher import Batcher, Overloaded
from tse.server.metrics import Metrics
from tse.server.schema import Health, PredictRequest, PredictResponse, Refusal
from tse.server.settings import Limits, checked_token
from tse.version import __version__

_PAGE = Path(__file__).with_name("page.html")
_REFUSALS = {
    400: "The body is not JSON",
    401: "The token is missing or wrong",
    408: "The body took too long to arrive",
    413: "The body is too large, or has too many texts",
    422: "A field is missing, unknown or wrong",
    503: "The queue is full: try again",
}


def create_app(
    predictor: Predictor, *, token: str | None = None, limits: Limits | None = None
) -> FastAPI:
    """An ASGI app. With a `token`, /predict and /metrics need it as a bearer token."""
    token = None if token is None else checked_token(token)
    service = _Service(predictor, token, limits or Limits())
    app = FastAPI(
        title="tse",
        summary="How a post feels, and which words show it.",
        version=__version__,
        redoc_url=None,
    )
    guarded: dict[str, object] = {"security": [{"token": []}]} if token else {}
    body = {"application/json": {"schema": PredictRequest.model_json_schema()}}
    # A plain route answers, as FastAPI's is slower and would read a body of any size before
    # checking anything. FastAPI's, which lies behind it, only describes it.
    app.add_route("/predict", service.predict, ["POST"], include_in_schema=False)
    app.post(
        "/predict",
        response_model=PredictResponse,
        responses={code: {"model": Refusal, "description": why} for code, why in _REFUSALS.items()},
        openapi_extra={"requestBody": {"required": True, "content": body}, **guarded},
    )(service.predict)
    app.get("/health")(service.health)
    app.get("/metrics", response_class=_MetricsResponse, openapi_extra=guarded)(service.metrics)
    app.get("/", include_in_schema=False)(service.page)
    if token:
        schemes = {"token": {"type": "http", "scheme": "bearer"}}
        app.openapi()["components"]["securitySchemes"] = schemes
    return app


class _MetricsResponse(Response):
    media_type = CONTENT_TYPE_LATEST


class _Service:
    def __init__(self, predictor: Predictor, token: str | None, limits: Limits) -> None:
        self._predictor, self._token, self._limits = predictor, token, limits
        self._reader = QueryReader(predictor)
        self._batcher = Batcher(
            self._answer_batch,
            max_queue=limits.max_queue,
            max_wait=limits.max_wait,
            batch_size=4096 if predictor.is_light else 256,
            inline_size=128 if predictor.is_light else 0,
        )
        self._metrics = Metrics(predictor.digest)

    async def predict(self, request: Request) -> Response:
        """A prediction for each text, in order."""
        began, status = time.perf_counter(), 500
        try:
            content = to_json({"predictions": await self._predictions(request)})
            status = 200
        except HTTPException as refusal:
            status = refusal.status_code
            raise
        finally:
            self._metrics.count_request(status, time.perf_counter() - began, self._batcher.queued)
        headers = {"X-Model-Digest": self._predictor.digest}
        return Response(content, media_type="application/json", headers=headers)

    async def health(self) -> Health:
        """Answers once the model is loaded, however busy it is. It needs no token."""
        predictor = self._predictor
        heads = dict.fromkeys(head for model in predictor.models for head in model.card.heads)
        return Health(
            version=__version__, model=predictor.digest, labels=predictor.labels, heads=list(heads)
        )

    async def metrics(self, request: Request) -> Response:
        """Counts and timings, for Prometheus."""
        self._check_token(request)
        return _MetricsResponse(self._metrics.exposition())

    async def page(self) -> HTMLResponse:
        return HTMLResponse(_PAGE.read_bytes())

    async def _predictions(self, request: Request) -> list[Answer]:
        self._check_token(request)
        try:
            if self._batcher.is_full():  # before the cost of parsing
                raise Overloaded
            query = self._query(await self._body(request))
            return await self._batcher.submit(query, query.size)
        except Overloaded:
            raise HTTPException(503, "The queue is full.", {"Retry-After": "1"}) from None

    def _check_token(self, request: Request) -> None:
        if self._token is None:
            return
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        is_right = hmac.compare_digest(token.strip().encode(), self._token.encode())
        if scheme.lower() != "bearer" or not is_right:
            message = "Send the service's token as Authorization: Bearer TOKEN."
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})

    async def _body(self, request: Request) -> bytearray:
        body = bytearray()
        self._check_size(int(request.headers.get("content-length", 0)))
        try:
            async with asyncio.timeout(self._limits.max_wait):
                async for chunk in request.stream():
                    body += chunk
                    self._check_size(len(body))
        except (TimeoutError, ClientDisconnect):
            message = "The body didn't arrive in time."
            raise HTTPException(408, message, {"Connection": "close"}) from None
        return body

    def _check_size(self, size: int) -> None:
        if size > self._limits.max_body:
            raise HTTPException(413, f"A body may have {self._limits.max_body:,} bytes.")

    def _query(self, body: bytearray) -> Query:
        try:
            fields = json.loads(body)  # pydantic's parser would refuse it all for half an emoji
        except (ValueError, RecursionError) as error:
            raise HTTPException(400, f"The body is not JSON: {error}.") from None
        try:
            request = PredictRequest.model_validate(fields)
            if len(request.texts) > (limit := self._limits.max_batch):
                raise HTTPException(413, f"A request may have {limit:,} texts.")
            return self._reader.read(request)
        except ValidationError as error:
            raise HTTPException(422, _faults(error)) from None
        except InputError as error:
            raise HTTPException(422, printable(str(error))) from None

    def _answer_batch(self, queries: Sequence[Query]) -> list[list[Answer]]:
        answers = answer_queries(queries)
        self._metrics.count_batch(list(chain.from_iterable(answers)))
        return answers


def _faults(error: ValidationError) -> str:
    """The first fault of each field, without the values, which may be posts."""
    by_field: dict[int | str, str] = {}
    for fault in error.errors(include_input=False, include_url=False):
        if fault["loc"]:  # or else the body is not an object
            by_field.setdefault(fault["loc"][0], fault["msg"])
    faults = "".join(f"{field}: {message}. " for field, message in by_field.items())
    return printable(faults[:500]) + 'Send a body such as {"texts": ["So cool"]}.'
