"""A model's proof in words, tables and JSON: validation, comparison and monitoring."""
