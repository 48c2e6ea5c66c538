"""The largest inputs that Logit Lab accepts. Past one, it refuses quickly and says why."""

# Both sizes are counted after unpacking.
MAX_UPLOAD_BYTES = 200 * 2**20
MAX_FILE_BYTES = 2 * 2**30
MAX_COLUMNS = 20_000
MAX_CLASSES = 100
# Rows times terms of a dense design: 2 GB of float64.
MAX_DESIGN_CELLS = 250_000_000
# The sum of a column of counts, each case of which becomes a row.
MAX_COUNTED_CASES = 5_000_000
# Rows of text that are read by meaning at a time: 460 MB of vectors.
MAX_EMBEDDED_ROWS = 100_000
# The squares of larger numbers, summed over rows, would overflow.
MAX_MAGNITUDE = 1e50
