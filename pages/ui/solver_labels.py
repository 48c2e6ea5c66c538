"""The titles of the gradient solvers' options, for the Train and Learn pages."""

GRADIENTS = {"mean": "Averaged", "sum": "Summed"}
STARTS = {"zeros": "Zeros", "ones": "Ones", "random": "Random"}
SCALINGS = {"standard": "Standardise", "max": "By maximum", "none": "None"}
