from itertools import combinations
from math import dist

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

import lmrepl
from lmrepl.views.pictures.word_map import place_labels


def test_three_words_keep_their_distances(small_model):
    """Three points always lie in a plane, and unit vectors are sqrt(2 - 2 cos) apart."""
    model = small_model("lstm")
    result = model.word_map("cat dog mat", top=0)
    assert result.variance == pytest.approx(1)
    for one, other in combinations(result.points, 2):
        cosine = {each.word: each.cosine for each in model.similar(one.word, 0)}[other.word]
        assert dist((one.x, one.y), (other.x, other.y)) == pytest.approx((2 - 2 * cosine) ** 0.5, abs=1e-5)


def test_the_map_has_each_word_and_neighbour_once_and_the_widest_spread_across(small_model):
    model = small_model("lstm")
    points = model.word_map(["cat", "Dog", "cat"], top=3).points
    expected = {"cat", "dog", *(each.word for word in ("cat", "dog") for each in model.similar(word, 3))}
    assert sorted(point.word for point in points) == sorted(expected)
    assert [point.word for point in points if point.asked] == ["cat", "dog"]
    (across, together), (_, up) = np.cov([(point.x, point.y) for point in points], rowvar=False)
    assert across >= up and together == pytest.approx(0, abs=1e-6)


def test_one_word_alone_is_at_the_origin(small_model):
    [point] = small_model("lstm").word_map("cat", top=0).points
    assert (point.x, point.y) == (0, 0)


@pytest.mark.parametrize(
    ("name", "words", "top", "cause"),
    [
        ("katz", "cat", 5, "embeddings"),
        ("lstm", "cat zebra", 5, "zebra"),
        ("lstm", "", 5, "needs a word"),
        ("lstm", "cat", -1, "0 or more"),
        ("lstm", "cat", 9999, "at most"),
    ],
)
def test_refusals(small_model, name, words, top, cause):
    with pytest.raises(lmrepl.LmreplError, match=cause):
        small_model(name).word_map(words, top)


@given(st.lists(st.tuples(st.floats(0, 20), st.floats(0, 3), st.integers(1, 22)), max_size=20))
def test_labels_never_touch_or_leave_the_grid(labels):
    places = place_labels([(x, y) for x, y, _ in labels], [width for *_, width in labels], 20, 4)
    cells = []
    for (*_, width), place in zip(labels, places, strict=True):
        if place:
            column, row = place
            assert 0 <= column <= 20 - width and 0 <= row < 4
            cells += [(row, at) for at in range(column, column + width + 1)]
    assert len(cells) == len(set(cells))


@pytest.mark.parametrize("columns", [80, 30])
def test_wide_characters_stay_whole_inside_the_frame(run, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    words = ["语言模型", "学生们", "书", "考试", "cat", "[b]"]
    text = lmrepl.corpus_from_text(" ".join(words), pretokenized=True)
    lmrepl.train("window", text, epochs=1).save("m")
    shown = run("similar", "-m", "m", "--map", "书", "cat", "--format", "table").out
    frame = shown[: shown.index("┘") + 1]
    assert {cell_len(line) for line in frame.splitlines()} == {columns}
    assert all(frame.count(word) == 1 for word in words)
