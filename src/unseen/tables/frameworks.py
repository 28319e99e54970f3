"""The tables that a web framework or a migration tool keeps for itself."""

import re

_OF_A_FRAMEWORK = re.compile(
    r"(\w+_)?_*(ef)?migrations?(_?(history|lock|versions))?|\w*schema_(history|version)"
    r"|alembic_version|databasechangelog(lock)?|sequelizemeta|goose_db_version"
    r"|ar_internal_metadata|django_(content_type|site)|auth_permission|spatial_ref_sys"
)


def is_frameworks_own(name: str) -> bool:
    """Such a table says what the application's code is like, so one more row would break it."""
    return bool(_OF_A_FRAMEWORK.fullmatch(name.rpartition(".")[2].casefold()))
