"""Families of languages: candidates, closure and dimension."""
