"""Files that people hand on."""
