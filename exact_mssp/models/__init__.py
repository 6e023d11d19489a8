"""What each process is: one file each, and the catalogue of named ones."""
