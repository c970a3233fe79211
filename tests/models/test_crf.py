"""The CRF's table of path scores, against every tag sequence and against pytorch-crf."""

from itertools import pairwise, product

import pytest
import torch
from torchcrf import CRF

from tse.models.layers.crf import AFTER, BEFORE, EDGE, TAGS, TRANSITIONS, SingleSpanCRF
from tse.models.layers.spans import SpanPrior, start_end_table

LABELS = 2


def random_case(seed, lengths):
    torch.manual_seed(seed)
    crf = SingleSpanCRF(LABELS).double().requires_grad_(False)
    crf.transitions.normal_()
    emissions = torch.randn(len(lengths), LABELS, max(lengths), len(TAGS), dtype=torch.float64)
    lengths = torch.tensor(lengths)
    # An untrained prior adds nothing, and only rules out the pairs that are no span.
    return crf, emissions, SpanPrior(LABELS)(crf(emissions, lengths), lengths).detach()


def span_of(path):
    words = [at for at, tag in enumerate(path) if tag not in (BEFORE, AFTER)]
    return words[0], words[-1]


def best_pair(table):
    return divmod(int(table.argmax()), table.shape[-1])


@pytest.mark.parametrize("seed", range(3))
def test_equals_enumeration_of_all_tag_sequences(seed):
    lengths = [1, 2, 3, 4, 5]
    crf, emissions, tables = random_case(seed, lengths)
    for (row, length), label in product(enumerate(lengths), range(LABELS)):
        move = dict(zip(TRANSITIONS, crf.transitions[:, label, 0].tolist(), strict=True))
        scores = {
            path: sum(move[step] for step in steps)
            + float(emissions[row, label, range(length), path].sum())
            for path in product(TAGS, repeat=length)
            if all(step in move for step in pairwise([EDGE, *path, EDGE]))
            for steps in [pairwise([EDGE, *path, EDGE])]
        }
        table = tables[row, label]
        assert len({span_of(path) for path in scores}) == len(scores) == length * (length + 1) / 2
        assert [table[span_of(path)] for path in scores] == pytest.approx(list(scores.values()))
        partition = torch.tensor(list(scores.values()), dtype=torch.float64).logsumexp(0)
        assert table.logsumexp((0, 1)) == pytest.approx(partition)
        assert best_pair(table) == span_of(max(scores, key=scores.get))


@pytest.mark.parametrize("seed", range(5))
def test_equals_pytorch_crf_under_the_same_constraints(seed):
    lengths = [30, 17, 6, 2, 1]
    crf, emissions, tables = random_case(seed, lengths)
    mask = torch.arange(30) < torch.tensor(lengths)[:, None]
    for label in range(LABELS):
        moves = torch.full((EDGE + 1, EDGE + 1), -1e6, dtype=torch.float64)
        moves[tuple(zip(*TRANSITIONS, strict=True))] = crf.transitions[:, label, 0]
        peer = CRF(len(TAGS), batch_first=True).double().requires_grad_(False)
        peer.start_transitions.copy_(moves[EDGE, :EDGE])
        peer.end_transitions.copy_(moves[:EDGE, EDGE])
        peer.transitions.copy_(moves[:EDGE, :EDGE])

        paths = peer.decode(emissions[:, label], mask)
        assert [best_pair(table) for table in tables[:, label]] == [span_of(p) for p in paths]
        partitions = peer._compute_normalizer(emissions[:, label].transpose(0, 1), mask.T)
        torch.testing.assert_close(tables[:, label].logsumexp((1, 2)), partitions)


def test_start_end_table_adds_start_end_and_inside():
    scores = torch.randn(6, 3, generator=torch.Generator().manual_seed(0))
    table = start_end_table(scores)
    for last in range(6):
        for first in range(last + 1):
            expected = scores[first, 0] + scores[last, 1] + scores[first : last + 1, 2].sum()
            torch.testing.assert_close(table[first, last], expected)
