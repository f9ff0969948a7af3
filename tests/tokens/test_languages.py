"""Each language's rules, found from the text with no option, and the models that have other rules."""

import io
import pickle
from pathlib import Path

import pytest

import lmrepl
from lmrepl.tokens.options import RuleSet
from lmrepl.tokens.recognition import rules_for
from lmrepl.tokens.stored import unpack_codec

OLD_MODEL = Path(__file__).parents[1] / "formats/fixtures/format-1/prose-word.safetensors"

# By the rules that each calls for: a text, and its tokens with a bar between sentences.
TEXTS = [
    (
        "german",
        "Sie kam am 12. Juni, d. h. vor dem Fest, mit ca. 20 Gästen. „Bleibst du?“, fragte er. "
        "»Nein«, sagte sie. »Ich hab' zu tun.« Sie wurde 30. Dann ging sie.",
        "sie kam am 12. juni , d. h. vor dem fest , mit ca. 20 gästen . | “ bleibst du ? ” , fragte er . | "
        "« nein » , sagte sie . | « ich hab' zu tun . » | sie wurde 30. | dann ging sie .",
    ),
    (
        "german",
        "Er rief: „Sie sagt nur ‚nein‘!“ Das war z.B. unter Karl IV. Sitte, und zwar bis 1400. Keiner kam.",
        "er rief : “ sie sagt nur ‘ nein ’ ! ” | das war z.b. unter karl iv. sitte , und zwar bis 1400 . | "
        "keiner kam .",
    ),
    (
        "german",
        "Sie ist müde. Er sagt: «Ich bin es nicht.»",
        "sie ist müde . | er sagt : « ich bin es nicht . »",
    ),
    (
        "french",
        "L’hiver dure jusqu’à mars. Aujourd’hui, l’hiver finit ; M. Roux crie : « Qu’on ouvre ! » Viens-tu ?",
        "l' hiver dure jusqu' à mars . | aujourd'hui , l' hiver finit ; m. roux crie : « qu' on ouvre ! » | "
        "viens-tu ?",
    ),
    (
        "french",
        "--Qu'as-tu vu? dit-il. Elle répondit: «Je n'ai rien vu!»",
        "— qu' as-tu vu ? dit-il . | elle répondit : « je n' ai rien vu ! »",
    ),
    (
        "spanish",
        "—¿Vino el Sr. Gil? —dijo ella—. ¡Qué tarde! La Dra. Paz vive en EE. UU. con su hijo.",
        "— ¿ vino el sr. gil ? — dijo ella — . | ¡ qué tarde ! | la dra. paz vive en ee. uu. con su hijo .",
    ),
    (
        "russian",
        "Мы жили в г. Омске на ул. Лесной, т. е. у реки, до 2001 г. Потом уехали. «Пора!» — сказал брат.",
        "мы жили в г. омске на ул. лесной , т. е. у реки , до 2001 г. | потом уехали . | "
        "« пора ! » — сказал брат .",
    ),
    (
        "turkish",
        "İnce bir ip aldı. Ilık su ince akar. Doç. Işıl 2. katta ılık çay içti. Biz İznik'e gittik.",
        "ince bir ip aldı . | ılık su ince akar . | doç. ışıl 2. katta ılık çay içti . | "
        "biz iznik'e gittik .",
    ),
    (
        "colloquial",
        "'Cause we keep runnin', singin' rock 'n' roll. Nothin' 'bout my ol' truck is goin' right.",
        "'cause we keep runnin' , singin' rock 'n' roll . | nothin' 'bout my ol' truck is goin' right .",
    ),
    (
        "colloquial",
        "yo <@!77> <#9> <a:spin:31> :+1: :tea_cup: @_kit_ </3 :'( ^_^ -_- :P <33, (@jo) ok",
        "yo <@!77> <#9> <a:spin:31> :+1: :tea_cup: @_kit_ </3 :'( ^_^ -_- :p <33 , ( @jo ) ok",
    ),
]


def prose(text, **options):
    return lmrepl.corpus_from_text(text, split="prose", **options)


def rows(corpus):
    return [corpus.sentences.row(row)[1:-1].tolist() for row in range(len(corpus.sentences))]


def shown(sentences):
    return " | ".join(map(" ".join, sentences))


def tokens_of(corpus):
    return shown(map(corpus.codec.vocabulary.word, row) for row in rows(corpus))


@pytest.mark.parametrize(("rules", "text", "tokens"), TEXTS)
def test_a_text_is_cut_by_its_language_and_written_back_as_it_was(rules, text, tokens, tmp_path):
    corpus = prose(text)
    assert (corpus.options.rules.language, tokens_of(corpus)) == (rules, tokens)
    model = lmrepl.load_model(lmrepl.train("ngram", corpus).save(tmp_path / "model.safetensors"))
    assert shown(model.tokenize(text)) == tokens
    assert model.codec.write(rows(corpus)).text == text


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("thanks:) bye<3 :) :sun::moon: at 10:30", "thanks :) bye <3 :) :sun: :moon: at 10:30"),
        ("I was thinkin’ of ‘my cousin’ again", "i was thinkin ’ of ‘ my cousin ’ again"),
        ("'Ask Tamsin' (it ran thus:) 'and go'", "‘ ask tamsin ’ ( it ran thus : ) ‘ and go ’"),
        ("'Yes' and 'no' <3", "‘ yes ’ and ‘ no ’ <3"),
        ("Il est là\u202f! C’est\xa0l’été.", "il est là ! | c' est l' été ."),
        ("we: \u200ephoto \u200fsent", "we : photo sent"),
    ],
)
def test_marks_that_depend_on_the_text_around_them(text, tokens):
    assert tokens_of(prose(text)) == tokens


@pytest.mark.parametrize(
    "text",
    [
        "",
        "die die die",
        "c'mon baby",
        "The man from La Paz met d'Artagnan at the café, and said: c'est la vie.",
        "Il gatto non è sul tavolo, ma dorme con la nonna che legge un libro.",
        "O gato não está em casa, mas dorme com uma menina que lê.",
        "De kat is niet thuis, en het meisje dat er woont leest een boek.",
        "小猫喝水。",
    ],
)
def test_other_text_is_read_as_english(text):
    assert rules_for(text).language == "english"


def test_neither_a_licence_nor_a_readme_decides_the_language(tmp_path):
    licence = "This is the licence of the book, and you have to keep it.\n" * 50
    start, end = (f"*** {edge} OF THE PROJECT GUTENBERG EBOOK ***\n" for edge in ("START", "END"))
    (tmp_path / "a-readme.txt").write_text("These are the books.")
    (tmp_path / "b.txt").write_text(start + "Il n'est pas dans la rue.\n" * 5 + end + licence)
    corpus = lmrepl.load_corpus(tmp_path)
    assert corpus.options.rules.language == "french" and "French rules" in corpus.notes


@pytest.mark.parametrize(
    ("text", "tokens", "written"),
    [
        ("Il dit : « Oui, il est là ! »", "il dit : « oui !", "Il dit : « Oui ! »"),
        ("Er sagt: »Ich bin da.«", "« ich bin da .", "»Ich bin da.«"),
        ("¿Dónde está? Ella no está.", "¿ dónde está .", "¿Dónde está?"),
        ("Bu çok iyi. Bir ışık var.", "iyi . | ışık .", "İyi. Işık."),
    ],
)
def test_new_sentences_are_finished_in_the_corpus_style(text, tokens, written):
    codec = prose(text).codec
    sentences = [list(map(codec.vocabulary.id_of, each.split())) for each in tokens.split("|")]
    assert codec.write(sentences).text == written


def test_a_word_follows_a_typed_elision_and_counts_as_one_with_it():
    codec = prose("Il voit l'eau et l'air.").codec
    water = codec.vocabulary.id_of("eau")
    assert codec.half_typed("voit l'") is None and codec.half_typed("voit l'ea").ids.tolist() == [water]
    assert codec.write([[water]], "Il voit l’").text == "Il voit l’eau"
    assert codec.traits.words[[codec.vocabulary.id_of("l'"), water]].tolist() == [0, 1]


def test_turkish_characters_keep_their_dots():
    corpus = prose("İyi bir gün. Işık çok.", unit="char")
    assert corpus.codec.write(rows(corpus)).text == "İyi bir gün. Işık çok."
    assert tokens_of(corpus).startswith("i y i ▁")


FRENCH = "L'eau est dans la rue. Il n'y a pas d'eau. Elle voit l'eau."
FRENCH_IN_VERSION_1 = "l'eau est dans la rue . | il n'y a pas d'eau . | elle voit l'eau ."


def version_1_model(corpus):
    """As the first release saved it: its file names no rules."""
    model = lmrepl.train("ngram", corpus.under_rules(RuleSet(version=1)))
    spec, arrays = model.codec.pack()
    del spec["options"]["rules"], spec["spacing"]
    assert unpack_codec(spec, arrays).options == model.codec.options
    return model


def test_an_old_model_keeps_its_rules():
    assert shown(lmrepl.load_model(OLD_MODEL).tokenize("l'eau <3 walkin'")) == "l'eau < 3 walkin ’"


@pytest.mark.parametrize(
    ("text", "tokens"), [(FRENCH, FRENCH_IN_VERSION_1), ("'Hi' 'you' <3", "‘ hi ’ ‘ you ’ < 3")]
)
def test_an_old_model_knows_its_text_under_the_new_rules(text, tokens, tmp_path):
    (path := tmp_path / "text.txt").write_text(text, "utf-8")
    corpus = pickle.loads(pickle.dumps(lmrepl.load_corpus(path, split="prose")))
    model = version_1_model(corpus)
    assert shown(model.tokenize(text)) == tokens != tokens_of(corpus)
    assert model.trained_on(corpus) and model.attach(corpus)
    assert model.evaluate(corpus).perplexity == model.evaluate(path).perplexity
    assert lmrepl.train("ngram", corpus, vocabulary=model).trained_on(corpus)


def test_standard_input_and_held_out_text_can_be_cut_again(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(FRENCH.encode())))
    _, held_out = lmrepl.load_corpus("-", split="prose").hold_out(0.3)
    assert tokens_of(held_out.under_rules(RuleSet(version=1))) == "elle voit l'eau ."


def test_plain_english_is_not_read_again_for_an_old_model(tmp_path):
    (path := tmp_path / "text.txt").write_text("The cat sat.")
    corpus, model = lmrepl.load_corpus(path), lmrepl.load_model(OLD_MODEL)
    expected = model.evaluate(path).perplexity
    path.unlink()
    assert model.evaluate(corpus).perplexity == expected


def test_a_mixture_reads_by_the_rules_of_its_first_model():
    french, old = lmrepl.train("ngram", prose(FRENCH)), lmrepl.load_model(OLD_MODEL)
    assert lmrepl.mix([french, old]).tokenize("l'eau") == [["l'", "eau"]]
    assert lmrepl.mix([old, french]).tokenize("l'eau") == [["l'eau"]]


def test_commands_read_piped_text_by_the_rules_of_each_model(run):
    corpus = prose(FRENCH)
    version_1_model(corpus).save("old")
    lmrepl.train("ngram", corpus).save("new")
    assert run("tokenize", stdin=FRENCH).out.startswith("l' eau est")
    assert run("tokenize", "-m", "old", stdin=FRENCH).out.startswith("l'eau est")
    both = run("eval", "-m", "old", "-m", "new", "-", stdin=FRENCH).out.splitlines()
    assert both == [run("eval", "-m", name, "-", stdin=FRENCH).out.splitlines()[0] for name in ("old", "new")]
    assert "not the text" not in run("write", "-m", "old", "-c", "-", "--allow-copies", stdin=FRENCH).err
