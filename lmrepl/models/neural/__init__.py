"""Neural models in NumPy. The formulas are in `window`, `rnn` and `lstm`; `training.train` fits them."""
