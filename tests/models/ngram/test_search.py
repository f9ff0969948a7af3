import numpy as np
import pytest

from lmrepl.models.ngram.search import UNSEEN, KeySearch


@pytest.mark.parametrize("keys", [0, 1, 5, 20_000])
@pytest.mark.parametrize("queries", [10, 30_000])
def test_bisecting_and_hashing_find_what_a_dictionary_finds(keys, queries):
    rng = np.random.default_rng(0)
    stored = np.unique(rng.integers(0, 300, keys) << 30 | rng.integers(0, 200, keys))
    asked = rng.integers(-2, 300, queries) << 30 | rng.integers(0, 200, queries)
    asked[: min(len(stored), 5)] = stored[:5]
    index = {key: node for node, key in enumerate(stored.tolist())}
    assert KeySearch(stored).find(asked).tolist() == [index.get(key, UNSEEN) for key in asked.tolist()]
