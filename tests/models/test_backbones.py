"""Encoders whose tokenizers or sizes are unlike RoBERTa's."""

import json

import pytest
import sentencepiece
import torch
from transformers import AutoConfig, AutoModel

import tse
from tests.helpers import sample
from tse.errors import InputError
from tse.export.tracing import trace
from tse.loading import open_model


def test_a_backbone_with_only_a_sentencepiece_model_trains(train, tmp_path):
    # DeBERTa-v3 is published so.
    with (tmp_path / "spm.model").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(sample().text),
            model_writer=file,
            vocab_size=500,
            **{"pad_id": 0, "bos_id": 1, "eos_id": 2, "unk_id": 3, "minloglevel": 2},
            **{"pad_piece": "[PAD]", "bos_piece": "[CLS]", "eos_piece": "[SEP]"},
            unk_piece="[UNK]",
        )
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = AutoConfig.for_model("deberta-v2", vocab_size=510, num_hidden_layers=2, **sizes)
    AutoModel.from_config(config).save_pretrained(tmp_path)
    folder = train("model=roberta_span", f"model.backbone={tmp_path}", "trainer.precision=32-true")
    assert tse.load(folder).predict("good")[0].span == "good"


def test_a_slow_tokenizer_is_refused_before_the_weights_are_read(train, tmp_path):
    # BERTweet's files, but for its weights.
    (tmp_path / "vocab.txt").write_text("good 1\n")
    (tmp_path / "bpe.codes").write_text("g o 1\n")
    config = {"model_type": "roberta", "tokenizer_class": "BertweetTokenizer"}
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(SystemExit, match="no fast tokenizer"):
        train("model=roberta_span", f"model.backbone={tmp_path}")


def test_a_model_too_large_for_onnx_is_refused(roberta_run):
    model = open_model(roberta_run)
    model.network.register_buffer("large", torch.zeros(1).expand(560_000_000))  # XLM-R large
    with pytest.raises(InputError, match=r"2\.2 GB of weights, and an ONNX file holds 2\.1 GB"):
        trace(model)
