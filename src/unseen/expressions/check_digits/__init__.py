"""Check digits, which the function `has_check_digit` tests and the sampler mends."""
