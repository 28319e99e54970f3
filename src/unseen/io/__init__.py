"""Files: examples and catalogues."""
