"""Personal and secret values: finding them, inventing others, and proving that none is left."""
