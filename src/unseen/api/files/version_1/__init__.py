"""Rules files of version 1, which state their rules in English and store no others."""
