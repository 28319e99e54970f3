"""Rules files: a model as text that a person can read and edit."""
