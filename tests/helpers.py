import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
SMALL = ["model.vectors=null", "model.hidden_size=16", "model.ngram_size=8"]
TRAIN = [sys.executable, "-m", "tse.train"]


def run(command, **options):
    """Run a command in a new process, and return all that it printed."""
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, timeout=600, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def metrics_of(folder):
    return json.loads((folder / "metrics.json").read_text())


def read_csv(path):
    import pandas as pd

    return pd.read_csv(path, dtype=str, na_filter=False)


def sample():
    return read_csv(ROOT / "tse" / "datasets" / "sample.csv")


def corpus_of(**data):
    """The corpus that these `data.*` settings give."""
    from tse.training.checks import parse
    from tse.training.data.corpus import load_corpus

    return load_corpus(parse({"model": {"name": "any"}, "data": data}).data)


def displaced_sample():
    """The sample with two surplus spaces, so that spans start two characters early."""
    table = sample()
    table["text"] = "  " + table.text
    starts = [text.find(span) for text, span in zip(table.text, table.selected_text, strict=True)]
    table["selected_text"] = [
        text[start - 2 : start + len(span)].strip()
        for text, span, start in zip(table.text, table.selected_text, starts, strict=True)
    ]
    return table


def cut(text):
    from tse.text.posts import Posts

    [tweet] = Posts.cut([text])
    return tweet


def span_tables(candidates, width):
    """Spans [B, L, K] as tables [B, L, W, W]."""
    import numpy as np

    tables = np.zeros((*candidates.firsts.shape[:2], width, width))
    for place in np.ndindex(candidates.firsts.shape):
        first, last, weight = (each[place] for each in candidates)
        tables[*place[:2], first, last] += weight
    return tables


def tiny_backbone(folder, kind="roberta", size=32):
    """A random two-layer encoder, with a tokenizer of its family learned from the sample."""
    import torch
    from tokenizers import BertWordPieceTokenizer, ByteLevelBPETokenizer, processors
    from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

    tokenizer = ByteLevelBPETokenizer() if kind == "roberta" else BertWordPieceTokenizer()
    special = ["<s>", "<pad>", "</s>", "[UNK]"]
    tokenizer.train_from_iterator(sample().text, 600, special_tokens=special, show_progress=False)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    PreTrainedTokenizerFast(tokenizer_object=tokenizer._tokenizer).save_pretrained(folder)
    sizes = {"hidden_size": size, "intermediate_size": size, "num_attention_heads": 2}
    config = AutoConfig.for_model(
        kind, vocab_size=600, num_hidden_layers=2, pad_token_id=1, **sizes
    )
    torch.manual_seed(0)
    AutoModel.from_config(config).save_pretrained(folder)
    return folder


def write_obvious(path, labels=("negative", "neutral", "positive")):
    """Tweets whose one telling word any classifier can find, as the `data.train` override."""
    import pandas as pd

    telling = {"negative": "hate", "neutral": "take", "positive": "love"}
    rows = [
        (f"I {telling[label]} the {number} bus", label) for number in range(60) for label in labels
    ]
    pd.DataFrame(rows, columns=["text", "label"]).to_csv(path, index=False)
    return f"data.train={path}"
