import asyncio
import time

import pytest

from tse.server.batcher import Batcher, Overloaded


def test_each_item_gets_its_own_result_from_batches_of_bounded_size():
    batches = []

    def work(items):
        batches.append(list(items))
        return [-item for item in items]

    async def main():
        batcher = Batcher(work, max_queue=10_000, max_wait=60, batch_size=2048, inline_size=50)
        results = [batcher.submit(size, size) for size in (1000, 999, 3, 100, 5000, 1)]
        results.pop(2).cancel()
        return await asyncio.gather(*results), batcher.queued

    assert asyncio.run(main()) == ([-1000, -999, -100, -5000, -1], 0)
    assert batches == [[1000, 999, 3], [100], [5000], [1]]


def test_an_item_whose_turn_comes_too_late_is_dropped_and_a_failure_stops_nothing():
    def work(items):
        time.sleep(0.3)
        return [1 / item for item in items]

    async def main():
        batcher = Batcher(work, max_queue=10_000, max_wait=0.25, batch_size=2048)
        failing, late = batcher.submit(0, 5000), batcher.submit(1, 1)
        with pytest.raises(ZeroDivisionError):
            await failing
        with pytest.raises(Overloaded):
            await late
        assert await batcher.submit(2, 50_000) == 0.5

    asyncio.run(main())
