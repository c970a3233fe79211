import torch
from torch import nn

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
