"""The page parts for fewer columns, a points score and the nomogram."""
