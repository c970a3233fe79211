"""A linear-chain CRF whose transitions allow exactly one span.

Its legal paths are BEFORE* (SINGLE | BEGIN INSIDE* END) AFTER*: one for each (first word, last
word) pair. So all path scores fit in a table, built from running sums with no loop over time.
The partition function is that table's log-sum-exp, and the Viterbi path is its maximum.
"""

import torch
from torch import Tensor, nn

TAGS = BEFORE, BEGIN, INSIDE, END, SINGLE, AFTER = range(6)
EDGE = len(TAGS)  # stands before a tweet's first word and after its last
_SUCCESSORS = {
    EDGE: (BEFORE, BEGIN, SINGLE),
    BEFORE: (BEFORE, BEGIN, SINGLE),
    BEGIN: (INSIDE, END),
    INSIDE: (INSIDE, END),
    END: (AFTER, EDGE),
    SINGLE: (AFTER, EDGE),
    AFTER: (AFTER, EDGE),
}
TRANSITIONS = [(tag, successor) for tag, each in _SUCCESSORS.items() for successor in each]


class SingleSpanCRF(nn.Module):
    def __init__(self, labels: int) -> None:
        super().__init__()
        self.transitions = nn.Parameter(torch.zeros(len(TRANSITIONS), labels, 1))

    def forward(self, emissions: Tensor, lengths: Tensor) -> Tensor:
        """Path scores [B, L, W, W] from emissions [B, L, W, tags], valid where first <= last."""
        move = dict(zip(TRANSITIONS, self.transitions.unbind(), strict=True))
        emit = emissions.unbind(-1)
        at = torch.arange(emissions.shape[2], device=emissions.device)
        following = lengths[:, None, None] - 1 - at

        # Every word in a run of one tag pays that tag's loop; entering the run refunds one.
        before = emit[BEFORE] + move[BEFORE, BEFORE]
        inside = emit[INSIDE] + move[INSIDE, INSIDE]
        after = (emit[AFTER] + move[AFTER, AFTER]) * (following >= 0)
        lead = before.cumsum(-1) - before + (move[EDGE, BEFORE] - move[BEFORE, BEFORE])
        tail = after.sum(-1, keepdim=True) - after.cumsum(-1)
        tail = tail + (move[AFTER, EDGE] - move[AFTER, AFTER])

        def up_to(tag: int) -> Tensor:
            return torch.where(at > 0, lead + move[BEFORE, tag], move[EDGE, tag])

        def on_from(tag: int) -> Tensor:
            return torch.where(following > 0, move[tag, AFTER] + tail, move[tag, EDGE])

        through = inside.cumsum(-1)
        opening = up_to(BEGIN) + emit[BEGIN] - through
        closing = through - inside + emit[END] + on_from(END)
        via_inside = move[BEGIN, INSIDE] + move[INSIDE, END] - move[INSIDE, INSIDE]
        gap = at - at[:, None]
        middle = torch.where(gap == 1, move[BEGIN, END][..., None], via_inside[..., None])
        several_words = opening[..., :, None] + middle + closing[..., None, :]
        one_word = up_to(SINGLE) + emit[SINGLE] + on_from(SINGLE)
        return torch.where(gap == 0, one_word[..., None], several_words)
