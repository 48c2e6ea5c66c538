"""The parts of the Predict page."""

FILE_TAB, REVIEW_TAB = "A file of rows", "Review labels"
