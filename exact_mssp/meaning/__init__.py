"""What the names in a text mean: the model that it declares, and the conventions of the field."""
