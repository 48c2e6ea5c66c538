"""Gradient ascent made visible: small data sets, runs on them, and their charts and words."""
