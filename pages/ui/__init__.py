"""What the pages share, and the larger parts of single pages."""
