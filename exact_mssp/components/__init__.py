"""What models are made of: parameters and their domains, entries for each group, priors."""
