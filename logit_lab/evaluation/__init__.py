"""How good a model is, as numbers: splitters, held-out predictions, metrics and checks."""
