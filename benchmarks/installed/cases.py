"""The form in which `app_cases.measures` takes an application."""


def case(growing, fixed, personal, checks):
    """Each check is a table, and what follows it in a query for the rows that break the check."""
    return {
        "growing": growing.split(),
        "fixed": fixed.split(),
        "personal": personal,
        "checks": {
            name: {"table": table, "offenders": f"select 1 from {table} t {rest}"}
            for name, (table, rest) in checks.items()
        },
    }
