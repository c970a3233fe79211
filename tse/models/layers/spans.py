"""From scores per word to the table of (first word, last word) scores that all span models give."""

import torch
from torch import Tensor, nn

# Finite, so that a zero target times an impossible span's log-probability is zero and not NaN.
IMPOSSIBLE = -1e9
_LONGEST_LENGTH = 24


class WordScores(nn.Linear):
    """Some scores per word under each label, in fp32: [B, W, D] -> [B, L, W, scores]."""

    def __init__(self, input_size: int, labels: int, scores: int) -> None:
        super().__init__(input_size, labels * scores)
        self.scores = scores

    def forward(self, input: Tensor) -> Tensor:
        with torch.autocast(input.device.type, enabled=False):
            scores = super().forward(input.float().flatten(0, 1))
        count, width, _ = input.shape
        return scores.view(count, width, -1, self.scores).transpose(1, 2)


def start_end_table(scores: Tensor) -> Tensor:
    """Start + end + the inside scores of its words, for each span: [..., W, 3] -> [..., W, W]."""
    start, end, inside = scores.unbind(-1)
    through = inside.cumsum(-1)
    return (start + inside - through)[..., :, None] + (end + through)[..., None, :]


class SpanPrior(nn.Module):
    """Adds each label's taste for span lengths and whole posts, and rules out what is no span."""

    def __init__(self, labels: int) -> None:
        super().__init__()
        self.length_bias = nn.Parameter(torch.zeros(labels, _LONGEST_LENGTH))
        self.whole_bias = nn.Parameter(torch.zeros(labels, 1, 1))

    def forward(self, table: Tensor, lengths: Tensor) -> Tensor:
        """[B, L, W, W] -> [B, L, W, W]."""
        last = torch.arange(table.shape[-1], device=table.device)
        first, final = last[:, None], lengths[:, None, None] - 1
        by_length = self.length_bias[:, (last - first).clamp(0, _LONGEST_LENGTH - 1)]
        # What depends on the post's length is a product of [L * W, 2] and [B, 2, W], which is
        # much faster than comparing across the whole table.
        whole = self.whole_bias * (first == 0)
        by_first = torch.cat([whole, torch.full_like(whole, IMPOSSIBLE)], 2).flatten(0, 1)
        by_last = torch.cat([last == final, last > final], 1).to(by_first.dtype)
        with torch.autocast(table.device.type, enabled=False):
            edges = (by_first @ by_last).view_as(table)
        return table + (by_length + IMPOSSIBLE * (first > last)) + edges
