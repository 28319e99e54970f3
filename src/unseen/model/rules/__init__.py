"""Rules as data: what each is, what they allow together, and how a user's own join them."""
