"""Both sides of each comparison on GPT-2 in float32: `python pretrained_jobs.py JOB ARGUMENT...`.

The peers' jobs run in an environment with minicons. Each job prints JSON; its seconds leave out loading.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

MODEL = "openai-community/gpt2"
PROMPT = "the students opened their"


def _pairs(folder: str, pairs_per_file: str) -> list[str]:
    """BLiMP's sentences, each good one before its bad one."""
    files = sorted(Path(folder).glob("*.jsonl"))
    records = [
        json.loads(line) for file in files for line in file.read_text().splitlines()[: int(pairs_per_file)]
    ]
    return [record[key] for record in records for key in ("sentence_good", "sentence_bad")]


def _verdicts(scores: Any, start: float) -> dict[str, Any]:
    seconds = time.perf_counter() - start
    right = sum(bool(good > bad) for good, bad in zip(scores[::2], scores[1::2], strict=True))
    return {"seconds": seconds, "accuracy": right / (len(scores) // 2)}


def _ours() -> tuple[Any, Any]:
    from lmrepl.formats.pretrained import open_pretrained

    pretrained = open_pretrained(f"hf:{MODEL}")
    return pretrained.model, pretrained.subwords


def _minicons() -> Any:
    from minicons.scorer import IncrementalLMScorer

    return IncrementalLMScorer(MODEL, "cpu")


def lmrepl_next() -> str:
    model, subwords = _ours()
    return subwords.show(model.predict(model.read(model.start(1), subwords.encode(PROMPT))).argmax())


def minicons_next() -> str:
    scorer = _minicons()
    return scorer.tokenizer.decode(
        scorer.next_word_distribution([scorer.tokenizer.bos_token + PROMPT]).argmax()
    )


def lmrepl_pairs(folder: str, pairs_per_file: str) -> dict[str, Any]:
    import numpy as np

    (model, subwords), lines = _ours(), _pairs(folder, pairs_per_file)
    start = time.perf_counter()
    sentences = subwords.encode_lines(lines, model.start_id)
    return _verdicts(np.add.reduceat(model.log_probs(sentences), sentences.starts), start)


def minicons_pairs(folder: str, pairs_per_file: str, batch_size: str) -> dict[str, Any]:
    scorer, lines, scores = _minicons(), _pairs(folder, pairs_per_file), []
    start = time.perf_counter()
    for first in range(0, len(lines), int(batch_size)):
        batch = lines[first : first + int(batch_size)]
        scores += scorer.sequence_score(batch, reduction=lambda each: each.sum(0).item(), bos_token=True)
    return _verdicts(scores, start)


def lmrepl_write(tokens: str) -> dict[str, Any]:
    (model, subwords), ids = _ours(), []
    start = time.perf_counter()
    state = model.read(model.start(1), subwords.encode(PROMPT))
    for _ in range(int(tokens)):
        likeliest = model.predict(state).argmax(axis=1)
        ids += likeliest.tolist()
        state = model.advance(state, likeliest)
    return {"seconds": time.perf_counter() - start, "ids": ids}


def transformers_write(tokens: str) -> dict[str, Any]:
    scorer, count = _minicons(), int(tokens)
    prompt = scorer.tokenizer(scorer.tokenizer.bos_token + PROMPT, return_tensors="pt")
    start = time.perf_counter()
    written = scorer.model.generate(**prompt, min_new_tokens=count, max_new_tokens=count, do_sample=False)
    return {"seconds": time.perf_counter() - start, "ids": written[0, -count:].tolist()}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
