"""Results as sentences, tables, figures and exported files."""
