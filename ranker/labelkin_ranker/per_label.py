"""Work that is done label by label, on every core."""

from collections.abc import Callable
from itertools import chain
from typing import TypeVar

import numpy as np

from labelkin_ranker.arrays import Array, in_threads
from labelkin_ranker.corpus import Corpus

T = TypeVar("T")

_STRIPES = 32


def for_each_label(corpus: Corpus, work: Callable[[int, Array], T], count: int = 0) -> list[T]:
    """`work(row, scratch)` for each row of a learned array, or for `count` rows. `scratch` has a
    zero for each term, and must be left that way."""
    count = count or corpus.labels.row_count

    def stripe(first: int) -> list[tuple[int, T]]:
        scratch = np.zeros(len(corpus.context.lexicon), np.float32)
        return [(row, work(row, scratch)) for row in range(first, count, _STRIPES)]

    results = dict(chain.from_iterable(in_threads(stripe, range(min(_STRIPES, count)))))
    return [results[row] for row in range(count)]


def strongest(strengths: Array, count: int) -> Array:
    """The positions of the `count` greatest, in no order."""
    if len(strengths) <= count:
        return np.arange(len(strengths))
    return np.argpartition(strengths, -count)[-count:]
