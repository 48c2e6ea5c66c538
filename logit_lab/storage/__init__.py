"""The schemas of saved files, and their migrations."""
