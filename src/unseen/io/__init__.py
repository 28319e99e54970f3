"""The world outside: files, child programs and reports."""
