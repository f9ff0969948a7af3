"""From documents to a Corpus: finding, cleaning and splitting them."""
