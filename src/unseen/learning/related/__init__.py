"""Learning what holds between tables, and between the rows of one."""
