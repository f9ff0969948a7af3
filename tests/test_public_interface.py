"""What programs may rely on. Add to these lists; never take from them."""

import inspect
import os
import subprocess
from pathlib import Path

import pytest

import lmrepl
from lmrepl.commands.group import find_command
from lmrepl.commands.settings import SETTINGS

READ = "--split --encoding --field --no-header --as --speaker"
CORPUS = f"--unit --keep-case --pretokenized --keep-lines {READ}"
MODEL = f"-m --model -c --corpus {CORPUS}"
OUTPUT = "--format --header"
ASK = f"{MODEL} --input {OUTPUT}"
FLAGS = {
    "train": f"-o --output --name --min-count --max-vocab --context --seed --order --smoothing --k --prune "
    "--preset --window --layers --heads --embedding --hidden --untied --epochs --dropout "
    f"--learning-rate --minutes --valid --resume --threads --vocabulary --keep-text {CORPUS}",
    "mix": f"-m --model -o --output --name --weights --tune --cache -c --keep-text {READ}",
    "next": f"--top --temperature --file {ASK}",
    "complete": f"--top --max-words --file {ASK}",
    "explain": f"--layer --head --matrix --file {ASK}",
    "sample": f"-n --seed --temperature --top-k --top-p --max-words --sentences --novel --file "
    f"--min-p --readable --exact --stop --repetition-penalty {ASK}",
    "write": "-n --seed --temperature --top-k --top-p --min-p --sentences --lines --paragraphs --min-words "
    f"--voice --max-chars --contains --allow-copies --rhyme --file {ASK}",
    "score": f"--unknown --words --align --entropy --no-start --no-end --no-boundary-correction "
    f"--group --regions --given --file {ASK}",
    "filter": f"--keep --against --report --unknown --min-perplexity "
    f"--max-perplexity --max-unknown --invert --file {ASK}",
    "rank": f"--unknown --top --against --file {ASK}",
    "eval": f"--unknown --accuracy {ASK}",
    "pairs": f"--unknown {ASK}",
    "count": f"--order --top --matrix --file {ASK}",
    "tokenize": f"--file {ASK}",
    "sweep": f"-c --corpus --kind --valid --holdout --context --order --hidden --min-count {CORPUS} {OUTPUT}",
    "similar": f"--map --top -m --model {OUTPUT}",
    "info": f"{MODEL} {OUTPUT}",
    "export": f"-o --output {MODEL}",
    "models": OUTPUT,
    "corpora": OUTPUT,
    "load": f"--holdout {CORPUS}",
    "save": "--force --keep-text --no-keep-text",
    "open": "--name",
    "use": "",
    "compare": f"--top --input {OUTPUT}",
    "story": "-o --output --force --leave --new --seed --temperature --file --speaker",
    "retry": "-n",
    "close": "",
    "undo": "",
    "figure": "--force",
    "set": "",
}
SET_OPTIONS = """top n temperature top-k top-p min-p max-words sentences seed novel readable keep-text context
input format live"""

# A star divides the parameters that may be given by position from the keywords.
LINE = "input split"
FUNCTIONS = {
    "load_corpus": "* unit keep_case pretokenized keep_lines split encoding field "
    "no_header file_format speaker",
    "corpus_from_text": "text name * unit keep_case pretokenized keep_lines split file_format speaker",
    "corpus_info": "corpus *",
    "count_ngrams": "corpus text * order top",
    "train": "kind corpus * min_count max_vocab valid resume on_progress vocabulary keep_text context",
    "mix": "models * weights tune keep_text cache",
    "sweep": "option values corpus * kind valid holdout on_row on_progress",
    "load_model": "name * mapped progress",
    "Story": "model * text speaker seed temperature",
    "saved_models": "*",
    "list_corpora": "*",
    "get_corpus": "name on_progress *",
}
METHODS = {
    "next_words": f"prefix top * endings temperature {LINE}",
    "complete": f"text top * max_words {LINE}",
    "suggest": "text top * input",
    "propose": "text * input",
    "sample": "prefix *",
    "samples": "prefix n * seed temperature top_k top_p max_words sentences novel "
    f"mark_copies on_word min_p readable stop repetition_penalty {LINE}",
    "write": "text *",
    "writings": "text n * seed sentences lines paragraphs min_words max_chars contains allow_copies "
    f"voice temperature top_k top_p min_p on_word rhyme speaker {LINE}",
    "score": f"text * given {LINE}",
    "score_regions": f"records regions * {LINE}",
    "score_records": f"records field group * {LINE}",
    "score_lines": f"lines * words given start end align entropy unknown boundary_correction {LINE}",
    "filter": f"lines * max_perplexity max_unknown invert min_perplexity keep field against unknown {LINE}",
    "filter_report": f"lines * max_perplexity min_perplexity max_unknown unknown {LINE}",
    "rank": f"lines top * against unknown {LINE}",
    "pairs": f"pairs * unknown {LINE}",
    "evaluate": f"corpus * accuracy encoding field no_header file_format speaker unknown on_progress {LINE}",
    "explain": f"text * layer head matrix {LINE}",
    "count": f"text * order top {LINE}",
    "bigram_table": "words * input",
    "tokenize": f"text * {LINE}",
    "similar": "word top *",
    "word_map": "words top *",
    "info": "*",
    "attach": "corpus *",
    "trained_on": "corpus *",
    "save": "name * keep_text",
    "export": "file *",
}
STORY_METHODS = {
    "add": "typed *",
    "retry": "choice *",
    "choices": "n *",
    "undo": "*",
    "suggest": "text top *",
    "propose": "text *",
}
CLASSES = """Corpus LanguageModel LmreplError OptionError CorpusError ModelFileError LimitError TrainingError
TrainingInterrupted SweepInterrupted Results"""

# A command line, its JSON fields (list.field for those of a list's items), and its TSV columns.
OUTPUTS = [
    (
        "next -m katz the",
        "model prefix context context_count entropy next.word next.prob next.count",
        "word prob",
    ),
    ("complete -m katz th", "model text completions.text completions.log10", "log10 text"),
    (
        "score -m katz the",
        "model line log10 perplexity tokens unknown text",
        "log10 perplexity tokens unknown text",
    ),
    ("score -m katz -m lstm the", "model", "model log10 perplexity tokens unknown text"),
    (
        "score -m katz --entropy the",
        "words.word words.start words.end words.log10 words.bits words.unknown words.entropy words.rank",
        "line position word log10 bits unknown entropy rank",
    ),
    ("write -m katz", "model text new_tokens log10 seed copied", "seed log10 text"),
    ("sample -m katz", "model text new_tokens log10 seed copied", "seed log10 text"),
    (
        "explain -m katz the cat",
        "model text word prob unknown context notes steps.context steps.count steps.context_count "
        "steps.adjusted steps.discount steps.backoff steps.prob steps.formula",
        "context count context_count adjusted discount backoff prob formula",
    ),
    ("explain -m lstm the cat", "influence.word influence.bits stages.name stages.shape", "word bits"),
    (
        "explain -m mixture the cat",
        "parts.model parts.weight parts.prob parts.share",
        "model weight prob share",
    ),
    (
        "eval -m katz --accuracy pairs.txt",
        "model perplexity perplexity_known tokens sentences unknown log10 top1 top5 keystrokes_saved "
        "bits_per_byte incomparable",
        "model perplexity perplexity_known tokens sentences unknown log10 top1 top5 keystrokes_saved "
        "bits_per_byte incomparable",
    ),
    (
        "pairs -m katz pairs.txt",
        "model pairs accuracy ties with_unknown",
        "model pairs accuracy ties with_unknown",
    ),
    ("rank -m katz --file pairs.txt", "model text line bits", "bits line text"),
    (
        "filter -m katz --report --file pairs.txt",
        "model lines left_out histogram.perplexity histogram.lines histogram.share "
        "quantiles.share quantiles.perplexity quantiles.line quantiles.text",
        "kind perplexity share lines line text",
    ),
    ("count -m katz the", "model order ngram count", "order ngram count"),
    ("tokenize -m katz the", "model line tokens", "line tokens"),
    (
        "sweep order 1,2 -c students",
        "value perplexity parameters seconds words kind option perplexity_known unknown_share unseen",
        "value perplexity parameters seconds words kind option perplexity_known unknown_share unseen",
    ),
    ("similar -m lstm --map cat dog", "model word x y near cosine", "word x y near cosine"),
    ("similar -m lstm cat", "model word similar.word similar.cosine", "word cosine"),
    (
        "info -m lstm",
        "model kind title vocabulary parameters settings text_options corpus corpus_words notes keeps_text "
        "blocks.name blocks.shape blocks.parameters history.epoch history.loss history.valid_perplexity",
        "field value",
    ),
    (
        "info -c students",
        "corpus sentences words vocabulary encoding split notes orders.seen_once",
        "field value",
    ),
    ("models", "name status about", "name status about"),
    ("corpora", "name status description terms", "name status description terms"),
]


@pytest.mark.parametrize("command", FLAGS)
def test_flags(command):
    assert set(FLAGS[command].split()) <= set(find_command(command).flags)


def test_set_options():
    assert set(SET_OPTIONS.split()) <= set(SETTINGS)


def test_python_names_and_parameters():
    assert {*FUNCTIONS, *CLASSES.split()} <= set(lmrepl.__all__)
    assert all(getattr(lmrepl, name) for name in lmrepl.__all__)
    owners = (lmrepl, FUNCTIONS), (lmrepl.LanguageModel, METHODS), (lmrepl.Story, STORY_METHODS)
    for owner, pinned in owners:
        for name, parameters in pinned.items():
            positional, keywords = (part.split() for part in parameters.split("*"))
            actual = [each for each in inspect.signature(getattr(owner, name)).parameters if each != "self"]
            assert actual[: len(positional)] == positional and set(keywords) <= set(actual), name


@pytest.mark.parametrize(("line", "fields", "columns"), OUTPUTS, ids=[line for line, _, _ in OUTPUTS])
def test_output_fields(run, small_model, line, fields, columns):
    for name in ("katz", "lstm", "mixture"):
        small_model(name).save(name)
    Path("pairs.txt").write_text("the cat\tcat the\n")
    first = run(*line.split(), "--format", "jsonl").objects[0]
    for field in fields.split():
        outer, _, inner = field.partition(".")
        assert inner in first[outer][0] if inner else outer in first
    assert run(*line.split(), "--header").rows[0] == columns.split()


def test_attention_fields(run, small_model):
    small_model("transformer").save("m")
    [explained] = run("explain", "-m", "m", "--format", "jsonl", "the cat").objects
    assert {"word", "weight"} <= set(explained["attention"][0])


def test_group_fields(run, small_model):
    small_model("katz").save("m")
    Path("words.csv").write_text("item,word\n1,the\n1,cat\n")
    line = "score", "-m", "m", "--file", "words.csv", "--field", "word", "--group", "item"
    first = run(*line, "--format", "jsonl").objects[0]
    assert {"model", "line", "log10", "bits", "unknown", "text"} <= set(first["lmrepl"])
    assert run(*line, "--header").rows[0] == ["item", "word", "log10", "bits", "unknown"]


def test_data_frame_columns(small_model):
    model, rows = small_model("katz"), [{"item": 1, "word": "the"}, {"item": 1, "word": "cat"}]
    for result, columns in (
        (model.next_words("the"), "prefix word prob spelling count ending"),
        (model.score("the cat"), "text word start end log10 bits unknown entropy rank"),
        (model.sample(seed=1), "text log10 seed"),
        (lmrepl.Results(model.score_records(rows, "word", "item")), "result text log10 bits unknown"),
    ):
        assert set(columns.split()) <= set(result.records()[0])


@pytest.mark.parametrize(
    ("words", "expected"),
    [("lmrepl sa", "sample"), ("lmrepl next --to", "--top"), ("lmrepl train ngram stu", "students")],
)
def test_shell_completion(program, words, expected):
    asking = {"_LMREPL_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
    assert subprocess.check_output(program, env=os.environ | asking, text=True).split() == [
        f"plain,{expected}"
    ]


@pytest.mark.parametrize("unit", ["word", "char", "bpe"])
def test_units(run, unit):
    run("train", "ngram", "students", "--unit", unit, "-o", "m")
    assert lmrepl.load_model("m").info().text_options["unit"] == unit
