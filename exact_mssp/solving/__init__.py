"""What a model must define, the choice of a route, and the choice of a field of numbers."""
