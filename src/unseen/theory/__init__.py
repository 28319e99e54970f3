"""The paper: languages, classes of them, generators and games. Nothing here knows of tables.

Algorithm 1 is in `generators/burn_in.py`.
"""
