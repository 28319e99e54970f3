"""Files, frames, databases, the ledger and child programs: all that lies outside."""
