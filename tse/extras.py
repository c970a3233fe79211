"""Saying what to install when a part of tse lacks its packages."""

from collections.abc import Iterator
from contextlib import contextmanager

from tse.errors import InputError

# The modules that each extra of packaging/tse-predict brings. The full package has all but Spark.
EXTRAS = {
    "serve": ["fastapi", "prometheus_client", "pydantic", "starlette", "uvicorn"],
    "parquet": ["pyarrow"],
    "hub": ["huggingface_hub", "tokenizers"],
    "reports": [
        "dateutil",
        "jinja2",
        "pandas",
        "PIL",
        "rich",
        "scipy",
        "Stemmer",
        "threadpoolctl",
        "yaml",
    ],
    "spark": ["pyspark"],
    "datasets": ["datasets"],
}
FULL = [
    "filelock",
    "gensim",
    "hydra",
    "kagglehub",
    "lightning_fabric",
    "lightning_utilities",
    "omegaconf",
    "onnx",
    "pytorch_lightning",
    "safetensors",
    "sklearn",
    "skops",
    "tenacity",
    "torch",
    "transformers",
    "wandb",
]


@contextmanager
def naming_extras() -> Iterator[None]:
    """Turn the failed import of an optional package into an error that says how to install it."""
    try:
        yield
    except ModuleNotFoundError as error:
        module = (error.name or "").partition(".")[0]
        if not (command := _install_command(module)):
            raise
        raise InputError(f"This needs {module}. In a clone of tse, run: {command}") from None


def _install_command(module: str) -> str | None:
    from importlib.metadata import distributions

    is_light = any(distributions(name="tse-predict"))
    project = "./packaging/tse-predict" if is_light else "."
    for extra, modules in EXTRAS.items():
        if module in modules:
            return f'pip install "{project}[{extra}]"'
    return "pip install ." if module in FULL else None
