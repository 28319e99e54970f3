"""Speed, memory and validity, beside peers measured in the same run: `python -m benchmarks`."""
