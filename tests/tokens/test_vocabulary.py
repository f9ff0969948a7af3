import pickle

import numpy as np
import pytest

from lmrepl.corpus.loading import corpus_from_text
from lmrepl.errors import ModelFileError, OptionError
from lmrepl.ids import MARKERS
from lmrepl.reading.options import ReadOptions
from lmrepl.tokens.options import TextOptions
from lmrepl.tokens.stored import unpack_codec
from lmrepl.tokens.text_codec import TextCodec
from lmrepl.tokens.vocabulary import Vocabulary

WORDS = [*MARKERS, "the", "then", "he", "café", "猫"]


def test_words_and_ids_survive_the_array():
    vocabulary = Vocabulary.from_array(Vocabulary(WORDS).to_array())
    assert vocabulary.to_array().tobytes() == "\n".join(WORDS).encode()
    assert [vocabulary.word(id) for id in range(len(vocabulary))] == WORDS
    for _ in range(20):  # by search at first, later by dictionary
        assert [vocabulary.id_of(word) for word in WORDS] == list(range(8))
        assert [vocabulary.id_of(word) for word in ("th", "", "the\nthen", "\ud800")] == [0, 0, 0, 0]
    assert pickle.loads(pickle.dumps(vocabulary)) == Vocabulary(WORDS) != Vocabulary(WORDS[:-1])


def test_a_few_queries_build_no_list():
    vocabulary = Vocabulary.from_array(Vocabulary(WORDS).to_array())
    TextCodec(TextOptions(), vocabulary).align("Then he left.")
    assert vocabulary.word(6) == "café"
    assert not {"words", "index"} & set(vars(vocabulary))


@pytest.mark.parametrize("data", [b"", b"a\nb\nc", b"<unk>\n<s>\n</s>\n\xff", b"<unk>\n<s>\n</s>\n\na"])
def test_a_damaged_array_is_refused(data):
    with pytest.raises(ValueError):
        Vocabulary.from_array(np.frombuffer(data, np.uint8))


@pytest.fixture
def codec():
    return corpus_from_text("Then I met Darcy.", "t", ReadOptions(split="prose")).codec


def test_a_codec_survives_packing_and_pickling(codec):
    codec.encode_lines(["then i met"])
    for copy in (unpack_codec(*codec.pack()), pickle.loads(pickle.dumps(codec))):
        assert (copy.options, copy.vocabulary) == (codec.options, codec.vocabulary)
        assert copy.write([[3, 4, 5, 6, 7]]).text == "Then I met Darcy."


def test_a_damaged_or_newer_codec_is_refused(codec):
    spec, arrays = codec.pack()
    for damage in ({"options": {"colour": 1}}, {"options": {"unit": 1}}, {"tokenizer": "1"}):
        with pytest.raises(ValueError):
            unpack_codec(spec | damage, arrays)
    with pytest.raises(ValueError, match="spellings"):
        unpack_codec(spec, arrays | {"spellings": arrays["spellings"][:2]})
    with pytest.raises(ModelFileError, match="newer"):
        unpack_codec(spec | {"tokenizer": 99}, arrays)


@pytest.mark.parametrize(
    ("options", "settings", "flag"),
    [
        (TextOptions, {"unit": "byte"}, "--unit"),
        (TextOptions, {"split": "auto"}, "--split"),
        (TextOptions, {"keep_case": "yes"}, "--keep-case"),
        (ReadOptions, {"split": "verse"}, "--split"),
        (ReadOptions, {"encoding": "klingon"}, "--encoding"),
        (ReadOptions, {"encoding": "base64"}, "--encoding"),
        (ReadOptions, {"field": 3}, "--field"),
    ],
)
def test_a_wrong_option_names_its_flag(options, settings, flag):
    with pytest.raises(OptionError, match=flag):
        options(**settings)
