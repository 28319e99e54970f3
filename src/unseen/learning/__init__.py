"""From records to rules: one family a file, and the model that joins them."""
