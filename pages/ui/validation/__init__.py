"""The parts of pages that prove a model: validation, monitoring and comparison."""
