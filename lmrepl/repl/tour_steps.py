"""What :tour shows. Each model comes with an experiment that the one before it fails."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Step:
    title: str
    point: str  # what to look for
    corpus: str  # the steps of one corpus share their models
    needs: tuple[str, ...]  # lines that make its models; each runs once, whichever step comes to it first
    shows: tuple[str, ...]  # lines that name their models, so that steps may come in any order


_CLOCK = "as the proctor started the clock, the students opened their"
_BY_SENTENCE = ":set context sentence"
_COUNTS = ":train ngram --order 4 --smoothing mle"
_WINDOW = _BY_SENTENCE, ":train window --epochs 4"
_GAPS = _BY_SENTENCE, ":train window --window 10", ":train rnn"
_LISTS = _BY_SENTENCE, ":train lstm --hidden 48", ":train transformer --layers 1"
_LIST = "pens maps keys cups pens hats"

GPT2 = "hf:gpt2"

STEPS = (
    Step(
        "Next-word probabilities",
        "A language model gives every word a probability of coming next. This one has counted a small "
        "corpus about students. It sees only the words in brackets.",
        "students",
        (),
        (":next -m ngram3 --top 4 the students",),
    ),
    Step(
        "The chain rule",
        "A sentence's probability is the product of its words', each given those before it. Bits measure "
        "surprise: one bit more is half as likely.",
        "students",
        (),
        (":score -m ngram3 the pupils closed their books.",),
    ),
    Step(
        "Counting",
        "The plainest model divides two counts: how often the word followed the context, by how often the "
        "context occurred.",
        "students",
        (_COUNTS,),
        (":explain -m ngram4-mle the students opened their books",),
    ),
    Step(
        "The zero count",
        "In this corpus pupils close and pack things, but never open them. Counting has nothing to divide.",
        "students",
        (_COUNTS,),
        (":count --order 2 the pupils opened their", ":next -m ngram4-mle the pupils opened their"),
    ),
    Step(
        "Smoothing",
        "Kneser-Ney takes a little from every count and hands it to shorter contexts, so no word gets zero.",
        "students",
        (),
        (":explain -m ngram3 the pupils opened",),
    ),
    Step(
        "Sparsity",
        "Why not count longer n-grams? In ordinary text almost every long one is new, so there is nothing "
        "to gain, while the model grows and grows.",
        "starter",
        (),
        (":sweep order 1..5",),
    ),
    Step(
        "The window model",
        "A network stores no counts. It turns each of the last four words into a vector, joins them, and "
        "computes the table, so it answers in any context.",
        "students",
        _WINDOW,
        (":next -m window4 --top 3 the pupils opened their",),
    ),
    Step(
        "Embeddings",
        "Words that are used alike end up with like vectors. That is how what it learnt about students "
        "carries over to pupils.",
        "students",
        _WINDOW,
        (":similar -m window4 --top 4 pupils",),
    ),
    Step(
        "Why the window misses the proctor",
        "A proctor always means exams here. But the word is outside the window, so it adds no bits at all.",
        "students",
        _WINDOW,
        (f":explain -m window4 {_CLOCK} exams",),
    ),
    Step(
        "A wider window, and the RNN",
        "In this corpus the proctor does something, and then comes with the exams. A window of ten words "
        "reaches that far. So does a recurrent network (RNN), which reads a word at a time and carries a "
        "state.",
        "gaps",
        _GAPS,
        (":next -m window10 -m rnn --top 3 the proctor came in late with the",),
    ),
    Step(
        "The RNN shares its weights",
        "One word more, and the proctor stands where nobody stood in training. The window has separate "
        "weights for each position, and those have learnt nothing. The RNN reads every word with the same "
        "weights.",
        "gaps",
        _GAPS,
        (":next -m window10 -m rnn --top 3 the proctor came in very late with the",),
    ),
    Step(
        "The LSTM holds on",
        "Now many idle words always come between. Each one rewrites the RNN's whole state, so the proctor "
        "fades before it can be learnt from. An LSTM has gates, which keep a memory as it is.",
        "long-gaps",
        (_BY_SENTENCE, ":train rnn --hidden 32", ":train lstm --hidden 32"),
        (
            ":next -m rnn -m lstm --top 3 the proctor smiled coughed waited nodded sighed frowned waited "
            "smiled nodded coughed and took the",
        ),
    ),
    Step(
        "The transformer looks back",
        "Here a list of six things is said twice, so the second time should cost no bits. An LSTM must "
        "squeeze the list into one state. A transformer of the same size keeps every word, and looks each "
        "one up.",
        "lists",
        _LISTS,
        (f":score -m lstm -m transformer pack {_LIST} unpack {_LIST}.",),
    ),
    Step(
        "Attention",
        "That looking back is attention. To say the fourth thing again, its last row picks out the fourth "
        "thing of the list. Nobody told it to.",
        "lists",
        _LISTS,
        (f":explain -m transformer --matrix pack {_LIST} unpack pens maps keys cups",),
    ),
    Step(
        "Memory",
        "These models start afresh at each sentence. A cache adds a memory of the words that the text has "
        "used, so the fox and the doctor cost fewer bits the second time.",
        "starter",
        (":mix -m ngram3 --cache",),
        (":score -m ngram3 -m cached The doctor saw a fox. Then the fox saw the doctor.",),
    ),
    Step(
        "Writing",
        "To write, draw a word from the table, add it, and ask again. Exact draws soon take a wild turn. "
        ":write drafts many sentences from phrases that the corpus has, and keeps the best.",
        "starter",
        (),
        (":sample -m ngram3 --seed 2", ":write -m ngram3 --seed 2 --sentences 3"),
    ),
    Step(
        "GPT-2",
        "The same kind of transformer, with 124 million weights, trained on web pages. It has never read "
        "our students, and still does just one thing: it gives the next token a probability.",
        "",
        (f":open {GPT2}",),
        (f":next --top 5 {_CLOCK}", f":sample --exact --min-p 0.05 --seed 1 {_CLOCK}"),
    ),
)
