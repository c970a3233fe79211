"""Save a tiny model of each kind in the current format: `python -m tests.saved.make`.

Run it once when FORMAT_VERSION rises, and never replace an earlier version's archive.
"""

import json
import os
import shutil
import tempfile
from pathlib import Path
from unittest.mock import patch

import tse
from tests.helpers import tiny_backbone, write_obvious
from tests.saved.make_runs import zero_if_large
from tse import cli, train
from tse.inference.card import FORMAT_VERSION

TEXTS = ["I love the 3 bus", "@you I HAAATE the #LateBus 😡 www.example.com", "I take it :)"]
TINY = ["model.vectors=vectors.txt", "model.hidden_size=2"]
BASELINES = ["naive_bayes", "svm", "svm_sgd", "whole_tweet", "heaviest_words"]
RECIPES = {
    "bilstm_crf": ["model.vectors=null", TINY[1], "model.ngram_size=1"],
    "bilstm_classifier": [*TINY, "model.ngram_size=1"],
    "compact": [*TINY, "model.embedding_size=2"],
    "conv_span": [
        *("model.size=8", "model.head_size=2", "data.default_head={train:3,other:1}"),
        "data.sources=[{name:other,path:other.csv}]",
    ],
    "roberta_span": ["model.backbone=backbone", "model.head_size=2", "trainer.precision=32-true"],
    "adaboost": ["features=word2vec", "features.word2vec.size=2", "model.n_estimators=2"],
    "logistic_regression": ["features=glove_tfidf", TINY[0]],
    **{kind: [] for kind in BASELINES},
}


def make(saved):
    tiny_backbone(Path("backbone"), size=4)
    Path("vectors.txt").write_text("love 1 0\nhate -1 0\nbus 0 1\n")
    Path("other.csv").write_text("text,label\nwe take trams,negative\nwe love trams,positive\n")
    for kind, options in RECIPES.items():
        # The one whole run is of the sample, so that it can be resumed anywhere.
        data = [] if kind == "bilstm_crf" else [write_obvious("obvious.csv")]
        brief = ["logger=none", "trainer.max_epochs=1", "trainer.gpus=0", f"hydra.run.dir={kind}"]
        with patch("sys.argv", ["train", f"model={kind}", *options, *data, *brief]):
            train.main()
        shutil.copytree(kind if kind == "bilstm_crf" else f"{kind}/model", saved / kind)
    for kind in ("compact", "conv_span", "roberta_span"):
        cli.main(["export", str(saved / kind), "-o", f"{saved}/{kind}_onnx", "--precision", "int8"])
    answers = {
        folder.name: [each.to_dict() for each in tse.load(folder).predict(TEXTS)]
        for folder in sorted(saved.iterdir())
    }
    (saved / "expected.json").write_text(json.dumps({"texts": TEXTS, "answers": answers}))


if __name__ == "__main__":
    archive = Path(__file__).resolve().with_name(f"format-{FORMAT_VERSION}")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        with patch("tse.models.layers.embedding.nn.init.normal_", zero_if_large):
            make(Path("saved"))
        shutil.make_archive(archive, "zip", "saved")
