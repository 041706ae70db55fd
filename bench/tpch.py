"""Generates TPC-H and loads it, once for each scale."""

import re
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
SQL = Path(__file__).with_name("sql")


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
    name: Table(key, " ".join(declaration.split()))
    for name, declaration, key in re.findall(
        r"create table (\w+) \(([^;]+),\s+primary key \(([^)]+)", (SQL / "tables.sql").read_text()
    )
}
QUERIES = {file.stem: file.read_text() for file in sorted(SQL.glob("q*.sql"))}
"""By name, with each table written `{table}`."""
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
