"""The tables that a web framework or a migration tool keeps for itself."""

import re

_OF_MIGRATIONS = re.compile(
    r"(\w+_)?_*(ef)?migrations?(_?(history|lock|versions))?|\w*schema_(history|version)"
    r"|alembic_version|databasechangelog(lock)?|sequelizemeta|goose_db_version|ar_internal_metadata"
)
_OTHERS = re.compile(r"django_(content_type|site)|auth_permission|spatial_ref_sys")


def lists_migrations(name: str) -> bool:
    return bool(_OF_MIGRATIONS.fullmatch(_bare(name)))


def is_frameworks_own(name: str) -> bool:
    """Such a table says what the application's code is like, so one more row would break it."""
    return lists_migrations(name) or bool(_OTHERS.fullmatch(_bare(name)))


def _bare(name: str) -> str:
    return name.rpartition(".")[2].casefold()
