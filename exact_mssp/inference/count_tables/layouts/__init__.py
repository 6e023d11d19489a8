"""The ways in which people lay out counts of species by site, and how each is read."""
