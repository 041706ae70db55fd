"""Generates TPC-H and loads it, once for each scale."""

import shutil
import tempfile
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from bench.engines import Engine
from bench.process import Command, progress
from bench.tools import Tools, literal

DATABASE = "tpch"


@dataclass(frozen=True)
class Table:
    key: str
    declaration: str

    @property
    def types(self) -> dict[str, str]:
        return dict(column.split() for column in self.declaration.split(", "))

    @property
    def columns(self) -> str:
        return ", ".join(f"{name} {declared} not null" for name, declared in self.types.items())


TABLES = {
    "region": Table("r_regionkey", "r_regionkey integer, r_name char(25), r_comment varchar(152)"),
    "nation": Table("n_nationkey", "n_nationkey integer, n_name char(25), n_regionkey integer, n_comment varchar(152)"),
    "supplier": Table(
        "s_suppkey",
        "s_suppkey integer, s_name char(25), s_address varchar(40), s_nationkey integer, s_phone char(15),"
        " s_acctbal decimal(15,2), s_comment varchar(101)",
    ),
    "customer": Table(
        "c_custkey",
        "c_custkey integer, c_name varchar(25), c_address varchar(40), c_nationkey integer, c_phone char(15),"
        " c_acctbal decimal(15,2), c_mktsegment char(10), c_comment varchar(117)",
    ),
    "part": Table(
        "p_partkey",
        "p_partkey integer, p_name varchar(55), p_mfgr char(25), p_brand char(10), p_type varchar(25),"
        " p_size integer, p_container char(10), p_retailprice decimal(15,2), p_comment varchar(23)",
    ),
    "partsupp": Table(
        "ps_partkey, ps_suppkey",
        "ps_partkey integer, ps_suppkey integer, ps_availqty integer, ps_supplycost decimal(15,2),"
        " ps_comment varchar(199)",
    ),
    "orders": Table(
        "o_orderkey",
        "o_orderkey bigint, o_custkey integer, o_orderstatus char(1), o_totalprice decimal(15,2), o_orderdate date,"
        " o_orderpriority char(15), o_clerk char(15), o_shippriority integer, o_comment varchar(79)",
    ),
    "lineitem": Table(
        "l_orderkey, l_linenumber",
        "l_orderkey bigint, l_partkey integer, l_suppkey integer, l_linenumber integer, l_quantity decimal(15,2),"
        " l_extendedprice decimal(15,2), l_discount decimal(15,2), l_tax decimal(15,2), l_returnflag char(1),"
        " l_linestatus char(1), l_shipdate date, l_commitdate date, l_receiptdate date, l_shipinstruct char(25),"
        " l_shipmode char(10), l_comment varchar(44)",
    ),
}
PADDED_COLUMNS = {name for table in TABLES.values() for name, kind in table.types.items() if kind.startswith("char")}


@dataclass(frozen=True)
class Dataset:
    database: str
    """Its name on both servers."""
    originals: Mapping[str, str]
    """Each table as DuckDB reads it from the generator's files, with no server or scanner in between."""


def provide(tools: Tools, scale: float, folder: Path, engines: list[Engine]) -> Dataset:
    """Leaves the tables in every engine, and as Parquet in `folder`. An interrupted load starts again."""
    receipt = folder / "loaded.txt"
    if not receipt.exists() or receipt.read_text() != repr(TABLES):
        progress(f"Generating and loading TPC-H at scale {scale:g}")
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        _generate(tools, scale, "parquet", folder)
        with tempfile.TemporaryDirectory(dir=folder) as scratch, ThreadPoolExecutor() as pool:
            _generate(tools, scale, "csv", Path(scratch))
            for load in [pool.submit(_load, engine, Path(scratch)) for engine in engines]:
                load.result()
        receipt.write_text(repr(TABLES))
    return Dataset(DATABASE, {name: f"read_parquet({literal(folder / f'{name}.parquet')})" for name in TABLES})


def _generate(tools: Tools, scale: float, file_format: str, folder: Path) -> None:
    Command([tools.program("tpchgen-cli"), file_format, "-s", str(scale), "--output-dir", folder]).output()


def _load(engine: Engine, folder: Path) -> None:
    engine.recreate(DATABASE)
    for name, table in TABLES.items():
        engine.load(DATABASE, name, table.columns, table.key, folder / f"{name}.csv")
