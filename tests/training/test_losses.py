from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
import torch
from torch import nn

from tests.helpers import span_tables
from tse.text.jaccard import jaccard
from tse.training.data.training_set import labelled_set
from tse.training.losses import with_adversary


class Toy(nn.Module):
    def __init__(self):
        super().__init__()
        self.input_layer, self.head = nn.Embedding(9, 4), nn.Linear(4, 1)

    def loss(self, embedded):
        return self.head(embedded).tanh().square().sum()


def test_the_adversarial_loss_and_gradients_equal_the_textbook_form():
    torch.manual_seed(0)
    toy, words = Toy().double(), torch.randint(9, (3, 5))
    embedded = toy.input_layer(words)
    (slope,) = torch.autograd.grad(toy.loss(embedded), embedded)
    push = torch.stack([0.3 * row / row.norm() for row in slope])
    expected = (toy.loss(embedded) + toy.loss(embedded + push)) / 2

    found = with_adversary(toy, lambda: toy.loss(toy.input_layer(words)), 0.3)
    weights = list(toy.parameters())
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(
        torch.autograd.grad(found, weights),
        torch.autograd.grad(expected, weights),
        atol=1e-6,
        rtol=0,
    )
    assert found > toy.loss(embedded)


def test_smoothing_shares_a_target_among_near_misses_by_their_overlap():
    rows = pd.DataFrame(
        [("what a good day", "good day", "positive"), ("no", "no", "negative")],
        columns=["text", "selected_text", "sentiment"],
    ).assign(head=0, repeats=1, shifted=False)
    spans = labelled_set(rows, ["negative", "positive"], smoothing=0.25).targets.spans
    words, expected = rows.text[0].split(), np.zeros((2, 4, 4))
    for first, last in combinations_with_replacement(range(4), 2):
        expected[0, first, last] = jaccard(" ".join(words[first : last + 1]), "good day") ** 4
    expected[0] *= 0.25 / expected[0].sum()
    expected[0, 2, 3] += 0.75
    expected[1, 0, 0] = 1
    np.testing.assert_allclose(span_tables(spans, 4)[[0, 1], [1, 0]], expected, atol=1e-3)
