"""A corpus's names stay whole, and what else changed in version 3 of the tokeniser."""

import random
from collections import Counter

import pytest
import rjieba

import lmrepl
from lmrepl.tokens.options import RuleSet

PEOPLE = ("麝岚", "黛筠", "紫荻")
DEEDS = (
    "笑道：“今日天气很好。”",
    "忙起身走到门外。",
    "便回房歇息去了。",
    "道：“我们明日再来罢。”",
    "见他不来，心中十分着急。",
)


def tale():
    pick = random.Random(0).choice
    return "\n".join(pick(("", "那时", "次日")) + pick(PEOPLE) + pick(DEEDS) for _ in range(400))


def counts(corpus):
    return Counter(map(corpus.codec.vocabulary.word, corpus.sentences.ids.tolist()))


def test_names_are_learnt_and_saved():
    text = tale()
    corpus = lmrepl.corpus_from_text(text)
    assert [counts(corpus)[name] for name in PEOPLE] == [text.count(name) for name in PEOPLE]
    lmrepl.train("ngram", corpus).save("tale")
    model = lmrepl.load_model("tale")
    assert model.tokenize("他问麝岚来不来")[0].count("麝岚") == 1
    assert model.trained_on(corpus)


def test_a_released_model_keeps_its_own_cuts():
    corpus = lmrepl.corpus_from_text(tale())
    lmrepl.train("ngram", corpus.under_rules(RuleSet(version=2))).save("old")
    old = lmrepl.load_model("old")
    assert old.tokenize("麝岚见他不来") == [rjieba.cut("麝岚见他不来")]
    assert old.tokenize("麝岚见他不来") != lmrepl.train("ngram", corpus).tokenize("麝岚见他不来")
    assert old.trained_on(corpus)


def test_a_model_of_characters_holds_no_names():
    assert lmrepl.corpus_from_text(tale(), unit="char").options.rules.names == ()


@pytest.mark.parametrize(
    ("file", "encoding", "people"),
    [
        (
            "hongloumeng.utf8.txt",
            "utf-8",
            "宝玉 黛玉 宝钗 凤姐 贾母 袭人 王夫人 贾政 平儿 探春 湘云 晴雯 李纨",
        ),
        (
            "sanguoyanyi.gbk.txt",
            "gb18030",
            "玄德 孔明 曹操 关公 云长 张飞 赵云 孙权 周瑜 吕布 司马懿 姜维 邓艾",
        ),
    ],
)
def test_the_main_characters_of_real_novels_stay_whole(data, file, encoding, people):
    path = data / "chinese" / file
    text, found = "".join(path.read_text(encoding, "replace").split()), counts(lmrepl.load_corpus(path))
    assert [name for name in people.split() if found[name] < 0.95 * text.count(name)] == []


@pytest.mark.parametrize(("version", "sentences"), [(3, 3), (2, 4)])
def test_et_al_ends_a_sentence_only_before_a_first_word(version, sentences):
    text = "Reed et al. (1998) counted the owls. So did Fenn et al. They found many more of them."
    corpus = lmrepl.corpus_from_text(text, split="prose").under_rules(RuleSet(version=version))
    assert len(corpus.sentences) == sentences
