"""Classes of hypotheses: candidates, closure and dimension."""
