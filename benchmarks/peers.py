"""The usual ways to train these models, each with a fused optimiser and tokenised data."""

import tempfile
import time

import numpy as np
import torch
import transformers
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from torchcrf import CRF

from benchmarks.task import Task, Timing
from tse.arrays import Ragged
from tse.models.layers.sequence import mask_of

_BEGIN, _INSIDE = 1, 2  # and 0 for outside


class PackedTagger(nn.Module):
    """The textbook BiLSTM-CRF, over our embeddings. It has no sentiment head, and three tags."""

    def __init__(self, embedding: nn.Module, size: int, hidden_size: int, layers: int) -> None:
        super().__init__()
        self.embedding = embedding
        self.lstm = nn.LSTM(size, hidden_size, layers, bidirectional=True, dropout=0.1)
        self.emissions = nn.Linear(2 * hidden_size, 3)
        self.crf = CRF(3, batch_first=True)

    def forward(self, tags: Tensor, lengths: Tensor, **words: Tensor) -> Tensor:
        embedded = self.embedding(**words)
        packed = pack_padded_sequence(embedded, lengths.cpu(), True, enforce_sorted=False)
        states, _ = pad_packed_sequence(self.lstm(packed)[0], batch_first=True)
        mask = mask_of(lengths, tags.shape[1])
        return -self.crf(self.emissions(states).float(), tags, mask, reduction="mean")


def packed_lstm_with_crf(task: Task) -> Timing:
    learner = task.learner()
    sizes, windows = learner.config.model.options, learner.training_set.windows
    embedding = learner.model.network.embedding
    tagger = PackedTagger(embedding, embedding.size, sizes["hidden_size"], sizes["layers"])
    optimizer = torch.optim.AdamW(tagger.to(task.device).parameters(), fused=True)
    inputs = learner.model.featuriser(windows)
    # Which words are the span makes no difference to the time.
    tags = Ragged.of([[_BEGIN] + [_INSIDE] * (words - 1) for words in windows.lengths])
    order = np.random.default_rng(0).permutation(task.tweets)

    started = time.perf_counter()
    for rows in np.array_split(order, task.tweets // learner.config.optimizer.batch_size):
        batch = inputs.batch(rows) | {"tags": tags.padded(rows)}
        with torch.autocast(task.device, task.dtype, enabled=task.dtype != torch.float32):
            loss = tagger(
                **{name: torch.from_numpy(each).to(task.device) for name, each in batch.items()}
            )
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    task.wait()
    return Timing(task.tweets, time.perf_counter() - started)


def hugging_face_trainer(task: Task, sampling: str, compiled: bool = False) -> Timing:
    """Extractive question answering, with the sentiment as the question, as the winners did.

    A compiled model is timed on its second pass, so that compiling costs it nothing.
    """
    tokenizer = transformers.AutoTokenizer.from_pretrained(task.backbone)
    rows = []
    for row in task.corpus().train.itertuples():
        encoded = tokenizer(row.sentiment, " ".join(row.text.lower().split()))
        # Which tokens are the answer makes no difference to the time.
        rows.append({**encoded, "start_positions": 1, "end_positions": len(encoded.input_ids) - 2})
    graphed = compiled and task.device == "cuda"  # which pays only with few shapes
    with tempfile.TemporaryDirectory() as folder:
        arguments = transformers.TrainingArguments(
            folder,
            num_train_epochs=2 if compiled else 1,
            per_device_train_batch_size=task.config().optimizer.batch_size,
            train_sampling_strategy=sampling,
            optim="adamw_torch_fused",
            max_grad_norm=0,  # tse doesn't clip either
            use_cpu=task.device == "cpu",
            bf16=task.dtype == torch.bfloat16,
            fp16=task.dtype == torch.float16,
            torch_compile=compiled,
            torch_compile_mode="reduce-overhead" if graphed else None,
            save_strategy="no",
            report_to="none",
            disable_tqdm=True,
        )
        trainer = transformers.Trainer(
            transformers.AutoModelForQuestionAnswering.from_pretrained(task.backbone),
            arguments,
            transformers.DataCollatorWithPadding(
                tokenizer, pad_to_multiple_of=16 if graphed else None
            ),
            rows,
        )
        trainer.remove_callback(transformers.PrinterCallback)
        trainer.add_callback(clock := _EpochClock(task))
        trainer.train()
        return Timing(task.tweets, clock.seconds)


class _EpochClock(transformers.TrainerCallback):
    """How long the last epoch took."""

    def __init__(self, task: Task) -> None:
        self.task, self.started, self.seconds = task, 0.0, 0.0

    def on_epoch_begin(self, *_: object, **__: object) -> None:
        self.started = time.perf_counter()

    def on_epoch_end(self, *_: object, **__: object) -> None:
        self.task.wait()
        self.seconds = time.perf_counter() - self.started
