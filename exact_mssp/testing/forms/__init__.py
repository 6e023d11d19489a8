"""What a sampler keeps of each draw, and the exact law of that."""
