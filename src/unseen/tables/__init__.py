"""Data as text: datasets, their schemas, and the encoders between cells and numbers."""
