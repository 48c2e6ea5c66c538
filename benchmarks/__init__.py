"""Speed and quality, measured against other software."""
