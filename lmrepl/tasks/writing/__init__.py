"""Text for reading: finished, new, and within the limits asked for.

`writer` makes a text a sentence at a time. For each try at a sentence, `decode` grows drafts token by token
from what one of the two `proposals` offers, under the `constraints`. `accept` then judges the decoded drafts,
best first. With the corpus at hand, the proposal follows `routes` through its passages, planned by the cost
of their `joins`. Otherwise it offers the model's likeliest tokens, for a pretrained model in a book's
`voice`. Every number that was chosen by reading the results is in `tuning`.
"""
