"""The peers' side of each comparison: `python peer_jobs.py JOB ARGUMENT...`, in the peers' environment."""

import heapq
import sys
import time
from pathlib import Path


def kenlm_top_ten(model_path: str, text: str, prefixes: str) -> None:
    """Prints the mean seconds for one prefix."""
    import kenlm

    model = kenlm.Model(model_path)
    words = [*set(Path(text).read_text().split()), "</s>"]
    lines = Path(prefixes).read_text().splitlines()
    start = time.perf_counter()
    for line in lines:
        state, after = kenlm.State(), kenlm.State()
        model.BeginSentenceWrite(state)
        for word in line.split():
            model.BaseScore(state, word, after)
            state, after = after, state
        heapq.nlargest(10, [(model.BaseScore(state, word, after), word) for word in words])
    print((time.perf_counter() - start) / len(lines))


def kenlm_words(model_path: str) -> None:
    import kenlm

    model, write = kenlm.Model(model_path), sys.stdout.write
    for number, line in enumerate(sys.stdin, 1):
        scored = zip([*line.split(), "</s>"], model.full_scores(line), strict=True)
        for position, (word, (log10, _, unknown)) in enumerate(scored, 1):
            write(f"{number}\t{position}\t{word}\t{log10:.6f}\t{unknown:d}\n")


def markovify_samples(text: str, count: str) -> None:
    import markovify

    model = markovify.NewlineText(
        Path(text).read_text(), state_size=2, well_formed=False, retain_original=False
    )
    for _ in range(int(count)):
        print(model.make_sentence(test_output=False))


def markovify_sentences(text: str, count: str, fewest_words: str = "0", most_words: str = "1000") -> None:
    """With markovify's defaults, which include its own test for copies."""
    import markovify

    model, left = markovify.Text(Path(text).read_text("utf-8")), int(count)
    while left:
        if sentence := model.make_sentence(min_words=int(fewest_words), max_words=int(most_words)):
            print(sentence)
            left -= 1


def nltk_fit(text: str) -> None:
    from nltk.lm import KneserNeyInterpolated
    from nltk.lm.preprocessing import padded_everygram_pipeline

    sentences = [line.split() for line in Path(text).read_text().splitlines()]
    KneserNeyInterpolated(3).fit(*padded_everygram_pipeline(3, sentences))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
