"""From a model to new rows. Nothing here learns, or changes a model."""
