"""A pretrained sentence embedding: where its files come from, and running it on this machine."""
