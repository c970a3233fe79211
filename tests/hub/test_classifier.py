import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer

import tse
from tests.helpers import SMALL, sample
from tse.cli import main
from tse.errors import InputError
from tse.loading import read_card
from tse.training.data.corpus import load_corpus
from tse.training.data.training_set import labelled_set
from tse.training.distil.teacher import taught_set

TEXTS = ["@sam I love it https://example.com", "late again 😡", *sample().text[:20]]


@pytest.fixture
def classifier(backbone, tmp_path):
    def classifier(*labels, name="classifier", **config):
        folder = tmp_path / name
        torch.manual_seed(0)
        wide = AutoConfig.from_pretrained(
            backbone, id2label=dict(enumerate(labels)), initializer_range=0.3
        )
        AutoModelForSequenceClassification.from_config(wide).save_pretrained(folder)
        AutoTokenizer.from_pretrained(backbone).save_pretrained(folder)
        saved = json.loads((folder / "config.json").read_text())
        (folder / "config.json").write_text(json.dumps(saved | config))
        return folder

    return classifier


def test_it_answers_as_transformers_does_from_a_repository_with_pytorch_weights(hub, classifier):
    folder = classifier("POS", "Negative", "NEU")
    network = AutoModelForSequenceClassification.from_pretrained(folder)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    with torch.no_grad():
        logits = [network(**tokenizer(text, return_tensors="pt")).logits for text in TEXTS]
    expected = torch.cat(logits).softmax(1)[:, [1, 2, 0]].numpy()

    old = Path(shutil.copytree(folder, "old", ignore=shutil.ignore_patterns("*.safetensors")))
    torch.save(load_file(folder / "model.safetensors"), old / "pytorch_model.bin")
    for name in ("modeling.py", "training_args.bin", "tf_model.h5"):
        (old / name).write_text("not to be fetched")
    hub.publish("acme/old", old)
    model = pickle.loads(pickle.dumps(tse.load("acme/old")))
    assert model.labels == ["negative", "neutral", "positive"]
    assert expected.std(0).min() > 1e-3
    np.testing.assert_allclose(model.answer(TEXTS).probabilities, expected, atol=1e-5)
    assert not [path for path in hub.requests if path.endswith((".py", ".h5", "args.bin"))]
    assert all(p.label for p in model.predict(["é😡 " * 3000, "half \ud83d", "</s><pad>"]))


@pytest.mark.parametrize(
    ("name", "count", "labels"),
    [
        ("twitter-roberta-base-sentiment", 3, ["negative", "neutral", "positive"]),
        ("bert-SST-2", 2, ["negative", "positive"]),
        ("twitter-roberta-base-irony", 2, ["label_0", "label_1"]),
    ],
)
def test_unnamed_labels_are_sentiments_only_if_the_models_name_says_so(
    hub, classifier, name, count, labels, caplog
):
    hub.publish(f"acme/{name}", classifier(*(f"LABEL_{number}" for number in range(count))))
    assert tse.load(f"acme/{name}").labels == labels
    assert ("doesn't name its labels" in caplog.text) == ("negative" in labels)


@pytest.mark.parametrize(
    ("config", "reason"),
    [
        ({"auto_map": {"AutoModel": "modeling.Mine"}}, "code of its own"),
        ({"architectures": ["RobertaForMaskedLM"]}, "not a sequence classifier"),
        ({"problem_type": "multi_label_classification"}, "doesn't choose one"),
        ({"num_hidden_layers": 3}, "lacks weights"),
    ],
)
def test_other_models_are_refused(hub, classifier, config, reason):
    hub.publish("acme/other", classifier("a", "b", **config))
    with pytest.raises(InputError, match=reason):
        tse.load("acme/other")


def test_in_an_ensemble_ours_finds_the_span_and_supplies_the_missing_neutral(classifier):
    folder = classifier("POSITIVE", "NEGATIVE")
    theirs, ours = (tse.load(each).answer(TEXTS).probabilities for each in (folder, "bundled"))
    found = tse.load(folder, "bundled").answer(TEXTS)
    np.testing.assert_allclose(found.probabilities[:, 1], ours[:, 1], atol=1e-5)
    shared = (theirs * (1 - ours[:, 1:2]) + ours[:, ::2]) / 2
    np.testing.assert_allclose(found.probabilities[:, ::2], shared, atol=1e-5)
    assert found.spans.tolist() == tse.load().answer(TEXTS, found.labels).spans.tolist()
    with pytest.raises(InputError, match="one set of labels"):
        tse.load(classifier("joy", "positive", name="emotions"), "bundled")


def test_it_can_be_adapted_and_shared(hub, classifier, tmp_path):
    hub.publish("acme/two", classifier("NEGATIVE", "POSITIVE"))
    sample()[:90].to_csv("posts.csv", index=False)
    main(["adapt", "posts.csv", "-m", "acme/two", "-o", "adapted"])
    main(["push", "adapted", "acme/three"])
    assert tse.load("acme/three").predict(TEXTS) == tse.load("adapted").predict(TEXTS)
    assert read_card(tmp_path / "adapted").labels == ["negative", "neutral", "positive"]


def test_it_teaches_its_labels_and_needs_company_if_it_lacks_one(hub, classifier, train):
    folder = classifier("positive", "negative", "neutral")
    hub.publish("acme/three", folder)
    corpus = load_corpus()
    labelled = labelled_set(corpus.train, corpus.labels)
    options = {"tweets": None, "limit": None, "augment": 0, "share": 1.0}
    taught = taught_set(labelled, corpus, "cpu", models=["acme/three"], **options)
    expected = tse.load(folder).answer(taught.windows.texts).probabilities
    np.testing.assert_allclose(taught.targets.labels[:, 0], expected, atol=1e-4)

    hub.publish("acme/two", classifier("NEGATIVE", "POSITIVE", name="two"))
    with pytest.raises(InputError, match="acme/two has the labels"):
        taught_set(labelled, corpus, "cpu", models=["acme/two"], **options)
    run = train(*SMALL, "teacher.models=[acme/two@main,acme/three]")
    assert tse.load(run).labels == corpus.labels
