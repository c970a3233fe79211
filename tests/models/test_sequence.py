import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from tse.models.layers.sequence import BiLSTM, mask_of


def test_bilstm_equals_a_packed_lstm():
    torch.manual_seed(0)
    ours = BiLSTM(5, 4, layers=2, dropout=0)
    packed = nn.LSTM(5, 4, num_layers=2, bidirectional=True, batch_first=True)
    packed.load_state_dict(
        {
            name.replace("l0", f"l{depth}{suffix}"): weight
            for suffix, layers in (("", ours.rightward), ("_reverse", ours.leftward))
            for depth, layer in enumerate(layers)
            for name, weight in layer.state_dict().items()
        }
    )
    inputs, lengths = torch.randn(3, 7, 5), torch.tensor([7, 4, 1])
    outputs, _ = packed(pack_padded_sequence(inputs, lengths, batch_first=True))
    expected, _ = pad_packed_sequence(outputs, batch_first=True)
    torch.testing.assert_close(ours(inputs, lengths) * mask_of(lengths, 7)[..., None], expected)
