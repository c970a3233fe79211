"""Reading a padded batch of sequences in ways that padding never affects."""

import torch
from torch import Tensor, nn


def mask_of(lengths: Tensor, width: int) -> Tensor:
    """True [B, width] where a position is not padding."""
    return torch.arange(width, device=lengths.device) < lengths[:, None]


def select(states: Tensor, positions: Tensor) -> Tensor:
    """From each row of states [B, T, D], those at its positions [B, W]."""
    count, width, size = states.shape
    rows = torch.arange(count, device=states.device)[:, None] * width
    flat = states.reshape(-1, size).index_select(0, (rows + positions).view(-1))
    return flat.view(count, -1, size)


def pool(states: Tensor, lengths: Tensor) -> Tensor:
    """The maximum and the mean [B, 2D] over each row of states [B, W, D]."""
    padding = ~mask_of(lengths, states.shape[1])[..., None]
    largest = states.masked_fill(padding, -torch.inf).max(1).values
    return torch.cat([largest, states.masked_fill(padding, 0).sum(1) / lengths[:, None]], -1)


class SequenceDropout(nn.Dropout):
    """Drops the same features at every position of a tweet, which needs few random numbers."""

    def forward(self, input: Tensor) -> Tensor:
        if not self.training:
            return input
        return input * super().forward(torch.ones_like(input[:, :1]))


class BiLSTM(nn.Module):
    """A bidirectional LSTM [B, W, D] -> [B, W, 2 * hidden_size] that needs no packing.

    Packing makes `nn.LSTM` several times slower on a CPU. Here the backward direction reads each
    row reversed within its own length, so that padding comes last in both directions.
    """

    def __init__(self, input_size: int, hidden_size: int, layers: int, dropout: float) -> None:
        super().__init__()
        sizes = [input_size] + [2 * hidden_size] * (layers - 1)
        self.rightward = nn.ModuleList(nn.LSTM(n, hidden_size, batch_first=True) for n in sizes)
        self.leftward = nn.ModuleList(nn.LSTM(n, hidden_size, batch_first=True) for n in sizes)
        self.dropout = SequenceDropout(dropout)

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        width = states.shape[1]
        mirror = (lengths[:, None] - 1 - torch.arange(width, device=states.device)) % width
        # In bf16, nn.LSTM crashes on CPUs without bf16 instructions.
        with torch.autocast(states.device.type, enabled=False):
            states = states.float()
            for rightward, leftward in zip(self.rightward, self.leftward, strict=True):
                backwards = select(leftward(select(states, mirror))[0], mirror)
                states = self.dropout(torch.cat([rightward(states)[0], backwards], -1))
        return states
