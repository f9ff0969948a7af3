"""Training's use of time and cores, and what it keeps when it fails. Clocks and loads are simulated."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from threadpoolctl import ThreadpoolController

from lmrepl.errors import OptionError, TrainingError
from lmrepl.models import threads
from lmrepl.models.neural.gradients import product
from lmrepl.models.neural.network import Network
from lmrepl.models.neural.options import NetworkOptions
from lmrepl.models.neural.training.optimiser import Optimiser
from lmrepl.models.neural.training.text import sample
from tests.models.neural.conftest import train_network

SMALL = NetworkOptions(embedding=8, hidden=8, epochs=2)
BLAS = ThreadpoolController().select(user_api="blas")
needs_openblas = pytest.mark.skipif(
    [library["internal_api"] for library in BLAS.info()] != ["openblas"], reason="is about OpenBLAS"
)


@pytest.mark.parametrize(("sentences", "sampled"), [(20, False), (3000, True)])
def test_minutes_hold_however_long_the_validation_text_is(monkeypatch, random_text, sentences, sampled):
    clock = SimpleNamespace(now=0.0)

    def charge(owner, name, seconds):
        method = getattr(owner, name)

        def slow(self, argument, *rest):
            clock.now += seconds(argument)
            return method(self, argument, *rest)

        monkeypatch.setattr(owner, name, slow)

    monkeypatch.setattr("time.monotonic", lambda: clock.now)
    charge(Network, "forward", lambda batch: 0.5)
    charge(Network, "log_probs", lambda text: len(text.ids) / 100)
    options, valid = replace(SMALL, epochs=None, minutes=1), random_text([9] * sentences)
    network = train_network("window", random_text([9] * 200), 12, options, valid=valid)
    assert 54 <= clock.now <= 66
    assert ("valid_sample" in network.settings) == sampled


@pytest.mark.parametrize("positions", [2, 11, 12, 30, 1000])
def test_a_sample_is_whole_sentences_and_at_most_one_beginning(random_text, positions):
    text = random_text([9] * 10)
    part, rows = sample(text, positions), [text.row(index).tolist() for index in range(10)]
    *whole, last = (part.row(index).tolist() for index in range(len(part)))
    assert len(part.ids) == min(positions, 110) and all(row in rows for row in whole)
    assert last and any(row[: len(last)] == last for row in rows)


@pytest.mark.parametrize("good_epochs", [0, 2])
def test_divergence_keeps_the_best_epoch_if_there_is_one(monkeypatch, random_text, caplog, good_epochs):
    finished, step, text = [], Optimiser.step, random_text([9] * 100)

    def unstable(self, gradients, rate):
        step(self, gradients, rate if sum(map(bool, finished)) < good_epochs else 1e30)

    def train():
        options = replace(SMALL, epochs=5)
        return train_network(
            "rnn", text, 12, options, valid=text, on_progress=lambda p: finished.append(p.finished)
        )

    monkeypatch.setattr(Optimiser, "step", unstable)
    if not good_epochs:
        with pytest.raises(TrainingError):
            train()
        return
    network = train()
    best = min(network.history, key=lambda epoch: epoch.valid_perplexity)
    assert len(network.history) == 2 and best.kept
    assert 10 ** -(network.log_probs(text).sum() / text.predictions) == pytest.approx(
        best.valid_perplexity, 1e-4
    )
    assert "diverged" in caplog.text and f"epoch {best.epoch}" in caplog.text


@pytest.fixture
def threads_under(monkeypatch):
    """Gives the thread count after each quarter of a second, in which others keep so many of 8 cores busy."""

    def simulate(loads, most=8):
        machine = SimpleNamespace(now=0.0, own=0.0, busy=0.0, threads=most)
        clocks = SimpleNamespace(perf_counter=lambda: machine.now, process_time=lambda: machine.own)
        monkeypatch.setattr(threads, "time", clocks)
        monkeypatch.setattr(threads, "_usable_cores", lambda: set(range(8)))
        # There are 8 more cores, which this process may not use.
        monkeypatch.setattr(
            "psutil.cpu_times", lambda percpu: [SimpleNamespace(user=machine.busy / 8, system=0)] * 16
        )
        governor, counts = threads.Governor(most, lambda count: setattr(machine, "threads", count)), []
        for load in loads:
            own = min(machine.threads, 8 - load)
            machine.now += 0.25
            machine.own += own / 4
            machine.busy += (own + load) / 4
            governor.adapt()
            counts.append(machine.threads)
        return counts

    return simulate


def test_threads_follow_the_free_cores(threads_under):
    assert threads_under([0, 0.2, 4, 4, 7.9, 0, 0]) == [8, 8, 4, 4, 1, 1, 8]
    assert threads_under([0, 5, 7], most=2) == [2, 2, 1]


def test_a_load_that_comes_and_goes_is_met_ever_less_often(threads_under):
    assert threads_under([4, 0] * 100).count(8) < 10


@needs_openblas
@pytest.mark.parametrize(
    ("chosen", "quota", "used"), [(1, None, 1), (None, None, 2), (None, 1, 1), (10**30, 1, 3)]
)
def test_threads_are_set_for_the_training_alone(monkeypatch, random_text, chosen, quota, used):
    monkeypatch.setattr(threads, "cpu_quota", lambda: quota)
    monkeypatch.setattr("os.cpu_count", lambda: 3)
    monkeypatch.setattr(threads.Governor, "adapt", lambda self: None)
    seen = set()
    with BLAS.limit(limits=2):
        options = replace(SMALL, threads=chosen)
        train_network(
            "rnn",
            random_text([3]),
            12,
            options,
            on_progress=lambda _: seen.add(BLAS.info()[0]["num_threads"]),
        )
        assert (seen, BLAS.info()[0]["num_threads"]) == ({used}, 2)


def test_no_threads_is_refused():
    with pytest.raises(OptionError, match="--threads"):
        NetworkOptions(threads=0)


@pytest.mark.parametrize("terms", [1, 256, 257, 503, 512, 1021])
def test_a_product_has_every_term(terms):
    rng = np.random.default_rng(terms)
    a, b = rng.integers(-9, 9, (5, terms)), rng.integers(-9, 9, (terms, 3))
    assert (product(a.astype(np.float32), b.astype(np.float32)) == a @ b).all()


@pytest.mark.skipif(
    [library.get("architecture") for library in BLAS.info()] != ["SkylakeX"], reason="holds for this kernel"
)
@pytest.mark.parametrize("terms", [503, 1021])
def test_a_long_product_is_the_same_on_one_thread_and_two(terms):
    rng = np.random.default_rng(0)
    a, b, results = rng.random((96, terms), np.float32), rng.random((terms, 384), np.float32), set()
    for count in (1, 2):
        with BLAS.limit(limits=count):
            results.add(product(a, b).tobytes())
    assert len(results) == 1
