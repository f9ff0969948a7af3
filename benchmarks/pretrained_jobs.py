"""Both sides of each comparison on GPT-2 in float32: `python pretrained_jobs.py JOB ARGUMENT...`.

The peers' jobs run in an environment with minicons. Each job prints JSON; its seconds leave out loading.
"""

import json
import math
import sys
import time
from pathlib import Path
from typing import Any

MODEL = "openai-community/gpt2"
PROMPT = "the students opened their"
BATCH_SIZES = (16, 32, 64, 128)
LINES = 500


def _sentences(file: str) -> list[str]:
    """BLiMP's sentences, each good one before its bad one."""
    records = map(json.loads, Path(file).read_text(encoding="utf-8").splitlines())
    return [record[key] for record in records for key in ("sentence_good", "sentence_bad")]


def _lines(file: str) -> list[str]:
    return [line.strip() for line in Path(file).read_text(encoding="utf-8").splitlines()[:LINES]]


def _ours() -> Any:
    import lmrepl

    return lmrepl.load_model(f"hf:{MODEL}")


def _minicons() -> Any:
    from minicons.scorer import IncrementalLMScorer

    return IncrementalLMScorer(MODEL, "cpu")


def _timed_scores(scorer: Any, lines: list[str], batch_size: int) -> tuple[float, list[float]]:
    start, scores = time.perf_counter(), []
    for first in range(0, len(lines), batch_size):
        batch = lines[first : first + batch_size]
        scores += scorer.sequence_score(batch, reduction=lambda each: each.sum(0).item(), bos_token=True)
    return time.perf_counter() - start, scores


def minicons_next() -> str:
    scorer = _minicons()
    return scorer.tokenizer.decode(
        scorer.next_word_distribution([scorer.tokenizer.bos_token + PROMPT]).argmax()
    )


def minicons_batch_size(file: str) -> int:
    """The quickest, on a sample of the sentences."""
    scorer, lines = _minicons(), _sentences(file)[: 2 * max(BATCH_SIZES)]
    _timed_scores(scorer, lines[:16], 16)  # the first batch also reads the weights in
    return min(BATCH_SIZES, key=lambda size: _timed_scores(scorer, lines, size)[0])


def lmrepl_pairs(file: str) -> dict[str, Any]:
    model, start = _ours(), time.perf_counter()
    accuracy = model.pairs(file).accuracy
    return {"seconds": time.perf_counter() - start, "accuracy": accuracy}


def minicons_pairs(file: str, batch_size: str) -> dict[str, Any]:
    seconds, scores = _timed_scores(_minicons(), _sentences(file), int(batch_size))
    right = sum(good > bad for good, bad in zip(scores[::2], scores[1::2], strict=True))
    return {"seconds": seconds, "accuracy": right / (len(scores) // 2)}


def lmrepl_lines(file: str) -> dict[str, Any]:
    model, start = _ours(), time.perf_counter()
    log10 = sum(score.log10 for score in model.score_lines(_lines(file), words=False))
    return {"seconds": time.perf_counter() - start, "log10": log10}


def minicons_lines(file: str) -> dict[str, Any]:
    """In the batch size that is quickest on the first lines."""
    scorer, lines = _minicons(), _lines(file)
    _timed_scores(scorer, lines[:8], 8)
    size = min((4, 8, 16, 32), key=lambda size: _timed_scores(scorer, lines[:64], size)[0])
    seconds, scores = _timed_scores(scorer, lines, size)
    return {"seconds": seconds, "log10": sum(scores) / math.log(10), "batch_size": size}


def lmrepl_write(tokens: str) -> dict[str, Any]:
    model, count, start = _ours(), int(tokens), time.perf_counter()
    text = model.sample(PROMPT, temperature=0, max_words=count, sentences=count).text
    return {"seconds": time.perf_counter() - start, "text": text}


def transformers_write(tokens: str) -> dict[str, Any]:
    scorer, count = _minicons(), int(tokens)
    start = time.perf_counter()
    prompt = scorer.tokenizer(scorer.tokenizer.bos_token + PROMPT, return_tensors="pt")
    written = scorer.model.generate(**prompt, min_new_tokens=count, max_new_tokens=count, do_sample=False)
    text = scorer.tokenizer.decode(written[0, 1:], clean_up_tokenization_spaces=False)
    return {"seconds": time.perf_counter() - start, "text": text}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
