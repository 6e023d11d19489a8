"""Watches a computation as it runs: its limits on time and memory, and its progress."""
