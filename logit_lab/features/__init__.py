"""From typed columns to the numbers that a logistic equation multiplies."""
