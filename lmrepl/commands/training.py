"""train and mix."""

from typing import Any, cast

import click

from lmrepl.api import training
from lmrepl.api.corpora import read_as
from lmrepl.api.model import LanguageModel
from lmrepl.commands import corpus, options, signals
from lmrepl.commands.corpus import CorpusRequest, with_request
from lmrepl.commands.group import command
from lmrepl.commands.keeping import check_result, keep, report
from lmrepl.commands.models import ModelChoice, find_model, with_choice
from lmrepl.commands.opening import open_in
from lmrepl.commands.rescue import rescue
from lmrepl.commands.workspace import Workspace, pass_workspace
from lmrepl.corpus.corpus import Corpus
from lmrepl.errors import OptionError, TrainingInterrupted
from lmrepl.formats import places
from lmrepl.models.kinds import TRAINABLE
from lmrepl.models.ngram.options import OTHER_NAMES, SMOOTHINGS
from lmrepl.tokens.options import CONTEXTS
from lmrepl.views import notices
from lmrepl.views.progress import TrainingProgress

_DEFAULT_TEXTS = {
    "loaded": "the loaded corpus",
    "trained": "the text last trained on",
    "demo": "the demo corpus; name a file to train on your own",
}

_result = options.together(
    click.option("-o", "--output", "target", type=options.MODEL, help="The path or name to save under."),
    click.option("--name", metavar="NAME", help="In the REPL, what to call the model."),
    click.option("--keep-text", is_flag=True, help="Put the corpus in the model's file, for anyone to read."),
)
_ngram_options = options.together(
    click.option("--order", type=int, metavar="N", help="N-gram: its length.  [default: 3]"),
    click.option(
        "--smoothing",
        type=click.Choice([*SMOOTHINGS, *OTHER_NAMES]),
        metavar="NAME",
        help=f"N-gram: {', '.join(SMOOTHINGS)}.  [default: kneser-ney]",
    ),
    click.option("--k", type=float, metavar="K", help="N-gram: what add-k adds.  [default: 1]"),
    click.option(
        "--prune", metavar="0,1,1", help="N-gram: drop those seen no more often than this, by order."
    ),
)
_network_options = options.together(
    click.option(
        "--preset",
        type=click.Choice(["quick", "standard", "best"]),
        help="Network: picks what you do not set, from the corpus's size.  [default: standard]",
    ),
    click.option(
        "--window",
        type=int,
        metavar="N",
        help="Window model or transformer: the tokens that it sees.  [default: 4 for a window model]",
    ),
    click.option("--layers", type=int, metavar="N", help="Transformer: its layers."),
    click.option("--heads", type=int, metavar="N", help="Transformer: the attention heads in a layer."),
    click.option("--embedding", type=int, metavar="N", help="Network: the width of a word's vector."),
    click.option("--hidden", type=int, metavar="N", help="Network: the width of the hidden layer."),
    click.option("--untied", is_flag=True, default=None, help="Network: a separate output matrix U."),
    click.option("--epochs", type=int, metavar="N", help="Network: passes over the text."),
    click.option("--dropout", type=float, metavar="SHARE", help="Network: the share of units dropped."),
    click.option("--learning-rate", type=float, metavar="RATE", help="Network: the highest learning rate."),
    click.option("--minutes", type=float, metavar="M", help="Network: fit the schedule to this much time."),
    click.option(
        "--threads",
        type=int,
        metavar="N",
        help="Network: threads to use.  [default: the cores that are free]",
    ),
    click.option(
        "--valid", type=options.CORPUS, help="Network: text to validate on.  [default: a held-out share]"
    ),
    click.option(
        "--resume", type=options.MODEL, help="Network: start from this model's weights and vocabulary."
    ),
)


def _kinds() -> list[str]:
    return [*TRAINABLE, *(places.HUB_PREFIX + name for name in places.HUB_SHORT_NAMES)]


@command("train")
@click.argument("kind", type=options.Named("kind", _kinds), metavar="KIND")
@click.argument("corpus_names", nargs=-1, type=options.CORPUS, metavar="CORPUS...")
@_result
@click.option(
    "--min-count", type=int, default=1, show_default=True, metavar="N", help="Rarer words are <unk>."
)
@click.option(
    "--max-vocab",
    type=int,
    metavar="N",
    help="Keep only the N commonest words, or learn N pieces (4,000) for --unit bpe.",
)
@click.option(
    "--vocabulary",
    type=options.MODEL,
    metavar="SOURCE",
    help="Take the words of this model or corpus, so that perplexities can be compared.",
)
@click.option(
    "--context",
    type=click.Choice(CONTEXTS),
    help="Where context stops.  [default: document for a network on prose, else sentence]",
)
@click.option("--seed", type=int, metavar="N", help="[default: 0]")
@_ngram_options
@_network_options
@options.together(options.CORPUS_FLAGS, options.READING_FLAGS, with_request, pass_workspace)
def train(
    workspace: Workspace,
    request: CorpusRequest,
    kind: str,
    target: str | None,
    name: str | None,
    context: str | None,
    vocabulary: str | None,
    valid: str | None,
    resume: str | None,
    **settings: Any,
) -> None:
    """Train an ngram, window, rnn, lstm or transformer, or fine-tune a model such as hf:smollm2.

    At the prompt CORPUS is by default the loaded one. Ctrl-C keeps the best network so far.
    """
    given = {name: settings.pop(name) for name in ("min_count", "max_vocab", "keep_text")}
    is_tuning = kind not in TRAINABLE
    opened_base = workspace.find(kind) if is_tuning else None
    start: training.Kind = opened_base.model if opened_base else kind
    training.check_options(start, valid=valid, resume=resume, **settings)
    if is_tuning:
        context = None if options.comes_from_set("context") else context
        given["keep_text"] &= not options.comes_from_set("keep_text")
        of_tokens = options.CORPUS_FLAGS.among(request.options) | {"keep_lines": None}
        training.check_options(start, **of_tokens)
        training.check_for_tuning(start, context, vocabulary=vocabulary, **given)
    if not request.sources and workspace.corpus is None:
        raise OptionError("Name a corpus to train on: a file, a folder, or one that `corpora` lists.")
    storage = "folder" if is_tuning else "safetensors"
    inputs = ModelChoice(workspace, (kind,) if is_tuning else (resume,) if resume else (), request)
    path = check_result(inputs, target, name, valid, vocabulary, storage=storage)
    earlier = find_model(workspace, resume) if resume else None
    words = None if vocabulary is None else _model_or_corpus(workspace, vocabulary)
    text = _training_text(workspace, request, earlier, words if isinstance(words, LanguageModel) else earlier)
    held_out = None if valid is None else read_as(text.codec, valid, request.read_options)
    if options.comes_from_set("context") and (text.options.keep_lines or (earlier and earlier.codec.breaks)):
        context = "document"  # kept lines and a resumed document model allow no other
    given |= {"context": context, "vocabulary": words, "valid": held_out, "resume": earlier}
    if is_tuning:
        start = open_in(workspace, kind)  # so that :compare and :eval can show it beside the result

    view, watch = TrainingProgress(), notices.Stopwatch()
    with signals.interruptible_once():
        try:
            with notices.working("Training..."):
                model = training.train(start, text, **settings, **given, on_progress=view.update)
                signals.hold()
        except TrainingInterrupted as interrupt:
            best, partial = cast(LanguageModel, interrupt.model), path and places.partial_path(path, storage)
            opened = keep(workspace, best, watch.seconds, partial, name)
            if signals.is_ending() and not partial:
                rescue(opened)
            report("Kept the best so far of", best, watch.seconds, partial)
            raise
        seconds = watch.seconds
        keep(workspace, model, seconds, path, name)
        view.finish()
        report("Trained", model, seconds, path)
    info = model.info()
    for note in () if info.history else info.notes:  # a network's notes describe it, and are for `info`
        notices.notice(note)


def _model_or_corpus(workspace: Workspace, name: str) -> LanguageModel | str:
    is_model = workspace.find(name) or places.is_model(name)
    return find_model(workspace, name) if is_model else name


def _training_text(
    workspace: Workspace, request: CorpusRequest, resumed: LanguageModel | None, read_as: LanguageModel | None
) -> Corpus:
    if read_as:
        if request.options.get("keep_lines") and not read_as.codec.options.keep_lines:
            raise OptionError(f"The text is read as {read_as.name} reads it; leave out --keep-lines.")
        request = request.read_as(read_as)
    if request.sources or workspace.corpus is None:
        named = corpus.load(request, workspace.confirm)
        if workspace.corpus is None or workspace.corpus_origin != "loaded":
            workspace.corpus, workspace.corpus_origin = named, "trained"
        return named.training
    default, model = workspace.corpus, resumed or workspace.current
    if workspace.corpus_origin == "demo" and model and set(model.corpus_names) != {default.whole.name}:
        raise OptionError(
            f"No corpus is loaded, and {model.name} comes from another text; name one, or :load it."
        )
    notices.notice(f"Training on {default.whole.name}, {_DEFAULT_TEXTS[workspace.corpus_origin]}.")
    request = default.request.with_options(request.options)
    return corpus.reread(default, request, workspace.confirm, announce=True).training


@command("mix")
@options.model
@options.corpus
@_result
@click.option("--weights", metavar="0.3,0.7", help="One for each model.  [default: equal]")
@click.option("--tune", type=options.CORPUS, help="Fit the weights on this held-out text.")
@click.option("--cache", is_flag=True, help="Add a memory of the document so far. One model is then enough.")
@options.together(options.READING_FLAGS, with_choice)
def mix(
    choice: ModelChoice,
    target: str | None,
    name: str | None,
    keep_text: bool,
    weights: str | None,
    tune: str | None,
    cache: bool,
) -> None:
    """Mix models, named by two or more -m. Their vocabularies are joined.

    With --cache, a word that the text has used becomes likelier. It implies --context document.
    """
    from lmrepl.api import mixing

    try:
        given = None if weights is None else [float(weight) for weight in weights.split(",")]
    except ValueError:
        raise OptionError("--weights takes numbers between commas, as in 0.3,0.7.") from None
    path = check_result(choice, target, name, tune)
    models = choice.all() if choice.names or cache else []
    watch = notices.Stopwatch()
    with notices.working("Mixing..."):
        text = None
        if tune and models:
            text = read_as(mixing.joint_codec(models)[0], tune, choice.request.read_options)
        mixture = mixing.mix(models, weights=given, tune=text, keep_text=keep_text, cache=cache)
    seconds = watch.seconds
    with signals.uninterrupted():
        keep(choice.workspace, mixture, seconds, path, name)
        report("Mixed", mixture, seconds, path)
