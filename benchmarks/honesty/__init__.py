"""Whether the default scores and intervals hold on fresh data."""
