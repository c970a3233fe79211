import numpy as np
import pytest

from tse.training.data.batches import BucketedBatches

LENGTHS = np.random.default_rng(0).integers(1, 10, 1001)


def batches(epoch=0, **options):
    return BucketedBatches(
        list, LENGTHS, batch_size=16, seed=0, current_epoch=lambda: epoch, **options
    )


@pytest.mark.parametrize("world_size", [1, 2, 3])
def test_ranks_share_every_row_once_in_equally_many_batches(world_size):
    shares = [list(batches(rank=rank, world_size=world_size)) for rank in range(world_size)]
    assert {len(share) for share in shares} == {len(batches(world_size=world_size))}
    assert sorted(row for share in shares for batch in share for row in batch) == list(range(1001))
    assert max(np.ptp(LENGTHS[batch]) for share in shares for batch in share) <= 1


def test_each_epoch_has_its_own_order_and_resumes_within_it():
    assert list(batches(0)) != list(batches(1))
    stopped, resumed = batches(1), batches(1)
    first = next(iter(stopped))
    resumed.load_state_dict(stopped.state_dict())
    assert [first, *resumed] == list(batches(1))
