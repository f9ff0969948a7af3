"""The numbers that were chosen by reading what is written from Sherlock Holmes, each with its effect."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    # A word's role is told by its neighbours.
    neighbours: int = 150  # only the commonest words are counted as neighbours
    role_size: int = 32  # numbers that are kept of those counts
    roles: int = 600  # a rarer word takes the role of the one among these that it is most like
    ending_weight: float = 2.0  # occurrences that a word borrows from all words with its last two letters

    # What a join costs, in nats of doubt that the sentence holds together.
    join: float = 0.5
    shared: float = 1.8  # taken off for each factor of e in the information that the shared words carry
    before: tuple[float, ...] = (0.8, 0.9, 0.5, 0.7)  # for unlike roles 1, 2, ... words before the shared one
    after: tuple[float, ...] = (0.6, 0.4, 0.2, 0.5)  # and after it
    both_sides: float = 4.0  # for unlike roles just before it and just after it at once
    skipped: float = 0.4  # for the words that the new passage's sentence had before, which it may lean on
    clause_depth: float = 0.9  # for being at unlike distances from the start of a clause
    clause_opening: float = 1.8  # for clauses whose first words have unlike roles
    sentence_opening: float = 1.0
    clause_rest: float = 0.3  # for being at unlike distances from the end of a clause
    clause_end: float = 0.8  # for clauses that end in different marks
    stop: float = 3.0  # for sentences that end in different stops, such as a question and a statement

    # How widely routes are searched.
    openings: int = 10  # sentences of the corpus that a route may begin with
    partners: int = 160  # places that are tried for each place where a route may leave its passage
    beam: int = 100  # unfinished routes that go on to another join
    routes: int = 16  # the cheapest, which become drafts
    most_cost: float = 0.7  # if even the cheapest route costs more, other openings are tried
    searches: int = 4  # at most, for one sentence
    noise: float = 0.05  # blurs the costs, times the temperature, or the same few routes would always win
    progress: float = 0.1  # an unfinished route is preferred for each word, as it has fewer joins to come
    detour: float = 5.0  # and held back for each wanted word that its passage does not reach
    topic: float = 0.7  # taken off a route's cost for a name or a thing that the text has had

    spare_words: tuple[int, int] = (6, 16)  # beyond the usual longest sentence: at first, and after failures
    word_characters: int = 8  # the room that is kept for a word under --max-chars

    # Drafts from the model's likeliest tokens.
    drafts: int = 6  # of each sentence; a pretrained model has one
    min_p: float = 0.05  # unless --min-p is given
    unseen: tuple[float, ...] = (0.001, 0.03)  # factors for a pair and a triple that the corpus lacks
    pull: float = 2.5  # a wanted word grows this many times likelier with each word
    hurry: float = 16.0  # nats by which a stop grows likelier, over the second half of a sentence's room
    repeats: tuple[float, ...] = (0.8, 0.15, 0.02, 0)  # factors for saying 1, 2, 3 or 4 words in a row again
    rare: float = 13.0  # bits, from which a word should come only once in a sentence
    voice: float = 0.5  # the power of a book's preferences, unless --voice is given
    lead: int = 100  # tokens of the book that a pretrained model reads first

    # A draft's merit is the mean bits by which the model finds its tokens likelier than their frequency does.
    most_merit: float = 3.0  # for one token, or a few striking passages would come up again and again
    stumble: float = 4.0  # a token that is less likely than its frequency counts so many more times
    pause: float = 7.0  # bits lost for a comma or the like, or clauses would be strung together for ever
    route_cost: float = 3.0  # merit lost for each nat that a route costs
    sharpness: float = 2.5  # a draft with one more bit of merit is chosen e to this power times as often


TUNED = Tuning()
