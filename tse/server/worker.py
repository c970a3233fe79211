"""Building the app in each of uvicorn's processes, which can only be told a function's name."""

import gc
import os

from fastapi import FastAPI

from tse.loading import load
from tse.server.app import create_app
from tse.server.settings import Settings

SETTINGS = "TSE_SERVE_SETTINGS"


def app_from_environment() -> FastAPI:
    return app_from(Settings.from_json(os.environ[SETTINGS]))


def app_from(settings: Settings) -> FastAPI:
    predictor = load(
        *settings.models,
        device=settings.device,
        cores=settings.cores,
        head=settings.head,
        any_language=settings.any_language,
    )
    predictor.predict("The first post fills some caches 🙂")
    app = create_app(predictor, token=settings.token, limits=settings.limits)
    gc.freeze()  # or each full collection would stop every request to walk the vocabulary
    return app
