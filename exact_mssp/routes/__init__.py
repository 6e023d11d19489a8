"""Ways to compute a quantity: the general ones from the pEPPF, and faster ones for some models."""
