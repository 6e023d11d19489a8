"""One process or construction a file, and the catalogue of named ones."""
