"""The app's pages. Each is a guard, widgets, a call into `logit_lab`, and rendering."""

import os

# Arrow's own readers choose their allocator when it is imported; see `memory.share_one_heap`.
os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
