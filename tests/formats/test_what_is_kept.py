from pathlib import Path

import lmrepl


def test_a_saved_model_remembers_its_vocabulary_limits(ngram):
    ngram("a a a b b c c d", min_count=2, max_vocab=2).save("m")
    settings = lmrepl.load_model("m").info().settings
    assert (settings["min_count"], settings["max_vocab"]) == (2, 2)


def test_a_name_opens_what_was_last_saved_under_it(ngram):
    ngram("a b", order=2).save("m")
    Path("saved_models").mkdir()
    ngram("a b", order=4).save("m")
    assert lmrepl.load_model("m").reach == 3
