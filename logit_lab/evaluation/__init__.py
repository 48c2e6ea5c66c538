"""How good a model is, what it says, and what to do with it."""
