"""The command: options in, library calls, text out."""
