"""Finds the exact law of a sampler or a Markov chain, by taking each branch of each choice."""
