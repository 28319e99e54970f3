"""TPC-H at scale 0.01, from tpchgen, with rules of its specification that no schema declares."""

import csv
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

KEYS = {
    "region": "primary key (r_regionkey)",
    "nation": "primary key (n_nationkey), foreign key (n_regionkey) references region",
    "supplier": "primary key (s_suppkey), foreign key (s_nationkey) references nation",
    "customer": "primary key (c_custkey), foreign key (c_nationkey) references nation",
    "part": "primary key (p_partkey)",
    "partsupp": "primary key (ps_partkey, ps_suppkey), foreign key (ps_partkey) references part, "
    "foreign key (ps_suppkey) references supplier",
    "orders": "primary key (o_orderkey), foreign key (o_custkey) references customer",
    "lineitem": "primary key (l_orderkey, l_linenumber), foreign key (l_orderkey) references "
    "orders, foreign key (l_partkey, l_suppkey) references partsupp",
}
GROWING = ["orders", "lineitem", "customer", "part", "partsupp", "supplier"]
_LINES = "from lineitem where l_orderkey = o_orderkey"
_CHARGE = "l_extendedprice * (1 + l_tax) * (1 - l_discount)"
RULES = [
    ("lineitem join part on p_partkey = l_partkey", "abs(l_extendedprice - l_quantity * p_retailprice) < 0.005"),
    ("lineitem join orders on o_orderkey = l_orderkey", "julianday(l_shipdate) - julianday(o_orderdate) between 1 and 121"),
    ("lineitem join orders on o_orderkey = l_orderkey", "julianday(l_commitdate) - julianday(o_orderdate) between 30 and 90"),
    ("lineitem", "julianday(l_receiptdate) - julianday(l_shipdate) between 1 and 30"),
    ("lineitem", "(l_linestatus = 'O') = (l_shipdate > '1995-06-17')"),
    ("lineitem", "(l_returnflag = 'N') = (l_receiptdate > '1995-06-17')"),
    # The generator cuts each line's charge to cents twice.
    ("orders", f"(select abs(o_totalprice - sum({_CHARGE})) <= 0.021 * count(*) {_LINES})"),
    ("orders", f"(select count(*) between 1 and 7 and max(l_linenumber) = count(*) {_LINES})"),
    ("orders", f"o_orderstatus = (select iif(count(distinct l_linestatus) = 1, l_linestatus, 'P') {_LINES})"),
    ("part", "(select count(*) = 4 from partsupp where ps_partkey = p_partkey)"),
    ("part", "substr(p_brand, 7, 1) = substr(p_mfgr, 14)"),
    ("customer", "c_name = printf('Customer#%09d', c_custkey)"),
    ("customer", "substr(c_phone, 1, 2) + 0 = c_nationkey + 10"),
]  # fmt: skip


def build(database: sqlite3.Connection) -> None:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(sys.executable).with_name("tpchgen-cli")
        subprocess.run([program, "csv", "-s", "0.01", f"--output-dir={folder}"], check=True)
        for table, keys in KEYS.items():
            with Path(folder, f"{table}.csv").open(newline="") as file:
                names, *rows = csv.reader(file)
            columns = ", ".join(
                f"{a} {_type(b)} not null" for a, b in zip(names, rows[0], strict=True)
            )
            database.execute(f"create table {table} ({columns}, {keys})")
            places = ", ".join("?" * len(names))
            database.executemany(f"insert into {table} values ({places})", rows)


def _type(cell: str) -> str:
    number = cell.lstrip("-").replace(".", "", 1).isdigit()
    return "integer" if cell.isdigit() else "numeric(15, 2)" if number else "text"
