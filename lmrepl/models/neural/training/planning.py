"""A network's recipe and layout, from its options and its preset, and whether they fit the limits."""

from dataclasses import replace

from lmrepl.errors import LimitError, OptionError
from lmrepl.limits import MAX_PARAMETERS, require_memory
from lmrepl.models.base import Model
from lmrepl.models.neural.layout import TABLES, Layout
from lmrepl.models.neural.network import Network
from lmrepl.models.neural.options import NetworkOptions
from lmrepl.models.neural.recipe import Recipe, for_documents


def choose_recipe(
    cls: type[Network], options: NetworkOptions, tokens: int, types: int, documents: bool = False
) -> Recipe:
    """The preset's recipe, with whatever the options choose instead."""
    recipe = cls.recipe(options, tokens, types)
    if documents and cls.CARRIES_MEMORY:
        recipe = for_documents(recipe, options.preset, tokens, types)
    names = ("embedding", "hidden", "epochs", "dropout", "learning_rate")
    chosen = {name: value for name in names if (value := getattr(options, name)) is not None}
    recipe = replace(recipe, **chosen)
    return replace(recipe, recurrent_dropout=min(recipe.recurrent_dropout, recipe.dropout))


def choose_layout(cls: type[Network], size: int, options: NetworkOptions, recipe: Recipe) -> Layout:
    chosen = {name: value for name in cls.LAYOUT.option_names() if (value := getattr(options, name))}
    sizes = {"embedding": recipe.embedding, "hidden": recipe.hidden} | recipe.more_sizes | chosen
    return cls.LAYOUT(size, tied=not options.untied, **sizes)


def resumable(model: Model, cls: type[Network], size: int, options: NetworkOptions) -> Network:
    if not isinstance(model, cls):
        raise OptionError(f"--resume needs a model of kind {cls.kind}, and this one is of kind {model.kind}.")
    if model.size != size:
        raise OptionError("--resume needs the corpus to be read with the model's own vocabulary.")
    for name in cls.LAYOUT.option_names():
        has = getattr(model.layout, name)
        if getattr(options, name) not in (None, has):
            raise OptionError(f"--resume keeps the model's --{name} of {has}; leave --{name} out.")
    if options.untied and model.layout.tied:
        raise OptionError("--resume keeps the model's tied weights; leave --untied out.")
    return model


def check_limits(cls: type[Network], layout: Layout, recipe: Recipe, positions: int) -> None:
    flags = ", ".join(f"--{name}" for name in cls.LAYOUT.option_names())
    advice = f"lower {flags} or --max-vocab"
    blocks = cls.blocks(layout)
    parameters = sum(block.parameters for block in blocks)
    if parameters > MAX_PARAMETERS:
        raise LimitError(
            f"This network has {parameters:,} parameters and the limit is {MAX_PARAMETERS:,}; {advice}."
        )
    # Every weight has a best copy. A dense one also has a gradient, Adam's averages and working copies.
    dense = sum(block.parameters for block in blocks if block.name not in TABLES)
    floats = (
        2 * parameters + 6 * dense + 2048 * (cls.floats_per_token(layout) + (recipe.negatives or layout.size))
    )
    require_memory(4 * floats + 48 * positions, "Training this network", f"{advice}, or use less text")


def settings_to_keep(options: NetworkOptions, recipe: Recipe, *, resumed: bool) -> dict[str, object]:
    settings = {
        "preset": options.preset,
        "epochs": options.epochs if options.minutes else recipe.epochs,
        "minutes": options.minutes and float(options.minutes),
        "dropout": float(recipe.dropout),
        "learning_rate": float(recipe.learning_rate),
        "seed": options.seed,
        "resumed": resumed or None,
    }
    return {name: value for name, value in settings.items() if value is not None}
