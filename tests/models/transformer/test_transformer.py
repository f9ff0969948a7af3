import math
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lmrepl.errors import OptionError
from lmrepl.formats.pretrained import open_pretrained
from lmrepl.ids import Sentences
from lmrepl.models.transformer import activations, output, packing
from lmrepl.models.transformer import cache as key_value_cache
from lmrepl.models.transformer import model as model_module
from lmrepl.models.transformer.sliding import window_start, windows
from tests import tiny_pretrained as tiny

TEXT = [0, *np.random.default_rng(1).integers(0, tiny.SIZE, 20).tolist()]
VARIANTS = {
    "gpt2": ("gpt2", {}),
    "odd-reach": ("gpt2", {"n_positions": 5}),
    "llama": ("llama", {}),
    "gpt_neox": ("gpt_neox", {}),
    "serial": ("gpt_neox", {"use_parallel_residual": False}),
}


def opened(folder, family, **changes):
    """The model, and its reference as a function of ids."""
    config, tensors = tiny.make(family, **changes)
    reference = cache(lambda ids: tiny.reference(config, tensors, list(ids)))
    model = open_pretrained(tiny.write(folder, tiny.files(config, tensors))).model
    return model, lambda ids: reference(tuple(ids))


@pytest.fixture(scope="module", params=VARIANTS)
def pair(request, tmp_path_factory):
    family, changes = VARIANTS[request.param]
    return opened(tmp_path_factory.mktemp("model"), family, **changes)


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    return opened(tmp_path_factory.mktemp("model"), "llama")


@pytest.fixture
def roomy(tmp_path):
    return opened(tmp_path, "llama", max_position_embeddings=512)[0]


@pytest.fixture
def tokens_computed(monkeypatch):
    """The number of tokens in each forward pass."""
    counts, forward = [], model_module.transformer

    def counting(architecture, weights, ids, *rest):
        counts.append(len(ids))
        return forward(architecture, weights, ids, *rest)

    monkeypatch.setattr(model_module, "transformer", counting)
    monkeypatch.setattr(key_value_cache, "transformer", counting)
    return counts


def same(got, want):
    np.testing.assert_allclose(got, want, rtol=5e-4, atol=1e-9)


def test_stepping_reading_and_scoring_match_the_reference_beyond_the_reach(pair):
    model, reference = pair
    log_probs, state = model.log_probs(Sentences.from_rows([TEXT])), model.start(1)
    assert log_probs[0] == 0
    for length in range(1, len(TEXT)):
        want = reference(TEXT[:length])[0]
        same(model.predict(state)[0], want)
        same(model.predict(model.read(model.start(1), np.array(TEXT[1:length], np.int32)))[0], want)
        same(10 ** log_probs[length], want[TEXT[length]])
        ahead = model.read(state, np.array(TEXT[length:]))
        same(model.predict(ahead)[0], reference(TEXT)[0])
        state = model.advance(state, np.array(TEXT[length : length + 1]))


@pytest.mark.parametrize("length", [1, 5, 14])
def test_attention_matches_the_reference(pair, length):
    model, reference = pair
    context, seen = np.array(TEXT[:length]), reference(TEXT[:length])[1]
    want = np.pad(seen, ((0, 0), (0, 0), (length - seen.shape[2], 0)))
    same(model.attention(context), want)
    same(model.explain(context, 3).attention, want.mean(axis=(0, 1)))
    same(model.explain(context, 3, layer=2).attention, want[1].mean(axis=0))
    same(model.explain(context, 3, layer=1, head=4).attention, want[0, 3])
    with pytest.raises(OptionError, match="--head must be from 1 to 4"):
        model.explain(context, 3, head=0)


def test_describe_counts_every_weight(pair):
    model, _ = pair
    assert model.describe().parameters == sum(weight.size for weight in model.weights.values())
    assert model.embeddings.shape == (tiny.SIZE, tiny.WIDTH)


@settings(max_examples=25)
@given(st.lists(st.lists(st.sampled_from([0, 5, 299]), min_size=1, max_size=11), max_size=7))
def test_packed_sentences_match_the_reference_whatever_the_tiles(llama, rows):
    model, reference = llama
    sentences, members = Sentences.from_rows(rows), np.arange(tiny.SIZE) % 100 < 10
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(packing, "_WINDOWS_SORTED_AT_ONCE", 6)
        patch.setattr(packing, "_SORTED_BY_IDS", 2)
        patch.setattr(packing, "_NODES_AT_ONCE", 14)
        patch.setattr(packing, "_QUERIES_AT_ONCE", 3)
        patch.setattr(output, "_IDS_AT_ONCE", 70)
        patch.setattr(output, "_POSITIONS_AT_ONCE", 5)
        patch.setattr(model_module, "_DISTRIBUTIONS_AT_ONCE", 4)
        alone = model.log_probs(sentences)
        log_probs, next_in = model.log_probs_and_next_in(sentences, members)
        batches = list(model.distributions(sentences))
    distributions = {at: probs for batch in batches for at, probs in zip(*batch, strict=True)}
    assert sum(len(positions) for positions, _ in batches) == sentences.predictions
    assert not log_probs[sentences.starts].any()
    same(10**alone, 10**log_probs)
    for first, row in zip(sentences.starts, rows, strict=True):
        for length in range(1, len(row) + 1):
            want = reference(row[:length])[0]
            same(10 ** next_in[first + length - 1], want[members].sum())
            if length < len(row):
                same(10 ** log_probs[first + length], want[row[length]])
                same(distributions[first + length], want)


def test_rows_branch_and_slide_without_disturbing_each_other(llama):
    model, reference = llama
    random, kept = np.random.default_rng(2), []
    state = model.start(2) + model.read(model.start(1), np.array(TEXT[1:4]))
    texts = [[0], [0], TEXT[:4]]
    for step in range(12):
        rows, ids = [[0, 1, 2], [2, 0, 0], [1, 0, 1]][step % 3], random.integers(0, tiny.SIZE, 3)
        state = model.advance(model.select(state, np.array(rows)), ids)
        texts = [[*texts[row], token] for row, token in zip(rows, ids, strict=True)]
        kept.append((state, texts))
    for state, texts in kept:
        same(model.predict(state), [reference(text)[0] for text in texts])
    same(model.predict(model.select(state, np.array([False, False, True]))), model.predict(state)[2:])
    assert model.predict(model.advance(model.start(0), np.zeros(0, np.int32))).shape == (0, tiny.SIZE)


def test_threads_may_type_and_continue_from_one_state(llama):
    model, reference = llama
    shared = model.read(model.start(1), np.array(TEXT[1:3]))

    def work(token):
        typed = model.read(model.start(1), np.array([*TEXT[1:3], token, token]))
        stepped = model.advance(model.advance(shared, np.array([token])), np.array([token]))
        return model.predict(typed + stepped)

    with ThreadPoolExecutor(4) as pool:
        for token, probs in enumerate(pool.map(work, range(16))):
            same(probs, [reference([*TEXT[:3], token, token])[0]] * 2)


def test_typing_reads_only_what_changed(roomy, tokens_computed):
    start = roomy.start(1)
    for line in (TEXT[1:], [*TEXT[1:], 7, 8], [*TEXT[1:], 7, 8], [*TEXT[1:], 9], TEXT[1:10]):
        roomy.advance(roomy.read(start, np.array(line)), np.array([1]))
    assert tokens_computed == [1, 20, 1, 2, 1, 1, 1, 1, 1, 1]


def test_a_shared_prefix_is_computed_once(roomy, tokens_computed):
    roomy.log_probs(Sentences.from_rows([[0, 1, 2, 3, 4], [0, 9, 9], [0, 1, 2, 5, 6], [0, 1, 2, 3, 7]]))
    assert tokens_computed == [6]  # 0; 1 2 3; 5; 9. No last token is needed.


def test_a_long_cache_is_shared_and_agrees_with_bulk_scoring(roomy):
    text = np.random.default_rng(3).integers(0, tiny.SIZE, 450)
    state = prompt = roomy.read(roomy.start(1), text[:300])
    stepped = []
    for token in text[300:]:
        stepped.append(roomy.predict(state)[0, token])
        state = roomy.advance(state, token[None])
        assert len(state[0].cache) <= 8
    assert np.shares_memory(state[0].cache[1], prompt[0].cache[1])
    same(stepped, 10 ** roomy.log_probs(Sentences.from_rows([[0, *text]]))[301:])


def test_memory_is_flat_in_the_size_of_the_input(roomy):
    def peak(count):
        ids = np.random.default_rng(4).integers(0, tiny.SIZE, count * 50).astype(np.int32)
        tracemalloc.start()
        roomy.log_probs(Sentences.from_lengths(ids, np.full(count, 50)))
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    assert peak(450) < 1.3 * peak(45)


@pytest.mark.parametrize("reach", [1, 2, 5, 8])
def test_sliding_keeps_at_least_half_of_the_reach(reach):
    starts = [start for start, new, stop in windows(40, reach) for _ in range(new, stop)]
    assert starts == [window_start(length, reach) for length in range(1, 41)]
    for length, start in enumerate(starts, 1):
        assert min(length, reach / 2) <= length - start <= reach


def test_activations_are_exact_and_do_not_overflow():
    x = np.concatenate([np.linspace(-8, 8, 401), [-1e4, 1e4]]).astype(np.float32)
    formulas = {
        "gelu": lambda z: z * (1 + math.erf(z / math.sqrt(2))) / 2,
        "silu": lambda z: z / (1 + math.exp(min(-z, 700))),
        "relu": lambda z: max(z, 0),
    }
    for name, formula in formulas.items():
        got = activations.ACTIVATIONS[name].value(x)
        assert got.dtype == np.float32
        np.testing.assert_allclose(got, [formula(z) for z in x.tolist()], rtol=1e-6, atol=1e-6)
