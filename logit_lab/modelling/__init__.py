"""From a table and a recipe to a trained model and its file."""
