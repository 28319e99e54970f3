"""Text to typed fields and back, so that no rule knows a format."""
