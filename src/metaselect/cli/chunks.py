"""Work on the chunks of a large file with a second core, if there is one."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import TypeVar

from joblib import cpu_count
from threadpoolctl import threadpool_limits

from metaselect.evaluation.pool import Failure, Pool

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")


def map_chunks(work: Callable[[Chunk], Result], chunks: Iterator[Chunk]) -> Iterator[Result]:
    """Yield the result for each chunk in order, leaving every second one to a forked process."""
    # The first is done here, so that the fork finds all the code loaded.
    yield from map(work, islice(chunks, 1))
    if (cores := cpu_count()) == 1:
        yield from map(work, chunks)
        return
    with Pool(work, 1) as pool, threadpool_limits(cores - 1, "blas"):
        for chunk in chunks:
            pool.submit(chunk)
            own = list(map(work, islice(chunks, 1)))
            ended = pool.wait()
            # What failed there is done again here, where its error reaches the user as it is.
            yield work(chunk) if ended is None or isinstance(ended[1], Failure) else ended[1]
            yield from own
