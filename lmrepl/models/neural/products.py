"""Matrix products whose rounding does not depend on the number of threads."""

from lmrepl.ids import Array

_WHOLE = 256  # OpenBLAS adds up this many terms in one run
_MULTIPLE = 64


def product(a: Array, b: Array) -> Array:
    """a @ b, for sums as long as a batch or the vocabulary. (m, k), (k, n) -> (m, n)

    OpenBLAS halves a long sum. It rounds the half to its kernel's width on one thread but not on
    several, so the two agree only where k is a round number. The odd terms are added apart.
    """
    cut = len(b) - len(b) % _MULTIPLE
    if len(b) <= _WHOLE or cut == len(b):
        whole: Array = a @ b
        return whole
    result: Array = a[:, :cut] @ b[:cut]
    result += a[:, cut:] @ b[cut:]
    return result
