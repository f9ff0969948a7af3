"""Saves a tiny model of each kind with its scores, in today's format. Existing files are left alone."""

import json
from pathlib import Path

import lmrepl
from lmrepl.formats.native import FORMAT_VERSION
from tests.conftest import RECIPES, _small_model

FIXTURES = Path(__file__).with_name("fixtures")
LINES = ["the cat sat on the mat", "A dog saw Zorp. Dogs bark!", "“Mr. Hall didn't go,” she said."]
_PROSE = 'Mr. Hall saw the cat. "It didn\'t go," she said. Then Hall saw a dog.'


def facts(model):
    input = "tokens" if model.predictor(None).assumes_tokens else "raw"
    return {
        "kind": model.kind,
        "parameters": model.info().parameters,
        "log10": [score.log10 for score in model.score_lines(LINES, unknown="model", input=input)],
        "greedy": model.sample(temperature=0, max_words=6).text,
    }


if __name__ == "__main__":
    folder = FIXTURES / f"format-{FORMAT_VERSION}"
    folder.mkdir(parents=True, exist_ok=True)
    models = {name: _small_model(name) for name in [*RECIPES, "mixture", "cached"]}
    for unit in ("word", "char", "bpe"):
        models[f"prose-{unit}"] = lmrepl.train(
            "ngram", lmrepl.corpus_from_text(_PROSE, unit=unit, split="prose")
        )
    prose = lmrepl.corpus_from_text(_PROSE, split="prose")
    models["kept-text"] = lmrepl.train("ngram", prose, keep_text=True)
    models["mash-up"] = lmrepl.mix([models["kept-text"], models["lstm"]], keep_text=True)
    story = lmrepl.corpus_from_text(f"{_PROSE}\n\n{_PROSE}", split="prose")
    models["document"] = lmrepl.train("ngram", story, context="document", keep_text=True)
    for unit in ("word", "char", "bpe"):
        lines = lmrepl.corpus_from_text("HALL:\n\tThe cat sat.\n\nA dog saw.\n", unit=unit, keep_lines=True)
        models[f"lines-{unit}"] = lmrepl.train("ngram", lines)
    french = lmrepl.corpus_from_text("Il dit : « L'eau est là ! » Elle n'est pas là.", split="prose")
    models["french"] = lmrepl.train("ngram", french)
    arpa = models["katz"].export(folder / "imported.arpa")
    models["imported"] = lmrepl.load_model(arpa)
    arpa.unlink()
    for name, model in models.items():
        if not (path := folder / f"{name}.safetensors").exists():
            model.save(path)
            path.with_suffix(".json").write_text(json.dumps(facts(model)) + "\n")
