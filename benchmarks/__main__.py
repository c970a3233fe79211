"""tse beside its peers, measured side by side: `python -m benchmarks [SUITE ...]`."""

import argparse
import json
import os
import platform
from pathlib import Path
from typing import Any

from benchmarks import prediction
from tse.datasets import SAMPLE
from tse.inference.workers import available_cores

TRAINING = ("bilstm_crf", "roberta_span")
SUITES = (*TRAINING, "bundled", "exported")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"default: {', '.join(SUITES)}")
    parser.add_argument("--data", help="Kaggle's folder, to train on (default: as in training)")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu", help="to train on")
    parser.add_argument("--backbone", default="deepset/roberta-base-squad2")
    parser.add_argument("--tweets", type=int, help="how many to train on; a GPU needs thousands")
    parser.add_argument("--posts", type=Path, nargs="+", default=[SAMPLE], help="files to predict")
    parser.add_argument("--export", type=Path, help="an exported roberta_span, for `exported`")
    parser.add_argument("--output", type=Path, help="a JSON file to add the results to")
    options = parser.parse_args()
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"there is no suite called {unknown.pop()}")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")

    results: dict[str, Any] = {"cores": available_cores(), "python": platform.python_version()}
    for suite in options.suites or SUITES:
        if suite in TRAINING:
            from benchmarks import training

            results[suite] = training.run(
                suite, options.data, options.tweets, options.device, options.backbone
            )
        elif suite == "bundled":
            results[suite] = prediction.bundled(options.posts)
        elif options.export:
            results[suite] = prediction.exported(options.export, options.posts[0], options.backbone)
        else:
            print("\nexported: skipped, as it needs --export.")
    if options.output:
        earlier = json.loads(options.output.read_text()) if options.output.exists() else {}
        options.output.write_text(json.dumps(earlier | results, indent=2) + "\n")


if __name__ == "__main__":
    main()
