"""How to talk to a running PostgreSQL or MariaDB, through its own client."""

import shlex
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from bench.process import BenchError, Command
from bench.tools import literal

HOST = "127.0.0.1"
USER = "bench"


@dataclass(frozen=True)
class Engine(ABC):
    port: int
    password: str

    kind: ClassVar[str]
    """The `type` of a profile's output, and the scheme of a URL."""
    scanner: ClassVar[str]
    """The `type` with which DuckDB attaches it."""
    system_database: ClassVar[str]

    def sql(self, statements: str, database: str | None = None) -> str:
        return self.client(database or self.system_database).output(statements).strip()

    def recreate(self, database: str) -> None:
        self.drop(database)
        self.sql(f"create database {database}")

    def drop(self, database: str) -> None:
        self.sql(f"drop database if exists {database}")

    @abstractmethod
    def client(self, database: str) -> Command: ...

    @abstractmethod
    def schema(self, database: str) -> str:
        """Returns the schema that holds the database's tables."""

    @abstractmethod
    def scanner_address(self, database: str) -> str: ...

    @abstractmethod
    def load(self, database: str, table: str, columns: str, key: str, csv: Path) -> None:
        """Creates a table from a CSV file with a header, with its primary key and statistics."""

    @abstractmethod
    def settle(self) -> None:
        """Returns when the server has written out what earlier work left in memory."""


class Postgres(Engine):
    kind = "postgres"
    scanner = "postgres"
    system_database = "postgres"

    def client(self, database: str) -> Command:
        options = f"-XqAtw -v ON_ERROR_STOP=1 -h {HOST} -p {self.port} -U {USER} -d {database}"
        return Command(["psql", *options.split()], {"PGPASSWORD": self.password})

    def schema(self, database: str) -> str:
        return "public"

    def scanner_address(self, database: str) -> str:
        return f"host={HOST} port={self.port} user={USER} password={self.password} dbname={database}"

    def load(self, database: str, table: str, columns: str, key: str, csv: Path) -> None:
        self.sql(
            f"begin; create table {table} ({columns});\n"
            f"\\copy {table} from {literal(csv)} (format csv, header, freeze)\n"
            f"alter table {table} add primary key ({key}); commit; vacuum analyze {table};",
            database,
        )

    def settle(self) -> None:
        self.sql("checkpoint")

    def pipe(self, source: str, rows: str, target: str, table: str, columns: str) -> Command:
        """Returns a binary COPY of `rows`, a table or a bracketed query, into a new table of another database."""
        reader, writer = self.client(source), self.client(target)
        read = f"copy {rows} to stdout (format binary)"
        # The statements of one -c share a transaction, which FREEZE requires.
        write = f"create table {table} ({columns}); copy {table} from stdin (format binary, freeze)"
        ends = [shlex.join([*map(str, end.arguments), "-c", sql]) for end, sql in ((reader, read), (writer, write))]
        return Command(["bash", "-o", "pipefail", "-c", " | ".join(ends)], reader.variables)


class MariaDb(Engine):
    kind = "mariadb"
    scanner = "mysql"
    system_database = "mysql"

    def client(self, database: str) -> Command:
        options = f"--no-defaults -BN --local-infile=1 -h {HOST} -P {self.port} -u {USER} {database}"
        return Command(["mariadb", *options.split()], {"MYSQL_PWD": self.password})

    def schema(self, database: str) -> str:
        return database

    def scanner_address(self, database: str) -> str:
        return f"host={HOST} port={self.port} user={USER} password={self.password} database={database}"

    def load(self, database: str, table: str, columns: str, key: str, csv: Path) -> None:
        # With both checks off, InnoDB fills an empty table in bulk.
        self.sql(
            f"create table {table} ({columns}, primary key ({key})); set unique_checks = 0, foreign_key_checks = 0;"
            f" load data local infile {literal(csv)} into table {table}"
            f" fields terminated by ',' optionally enclosed by '\"' ignore 1 lines; analyze table {table};",
            database,
        )

    def settle(self) -> None:
        # InnoDB has no checkpoint statement: allowing no dirty pages makes it flush them all.
        self.sql("set global innodb_max_dirty_pages_pct = 0")
        try:
            deadline = time.monotonic() + 300
            while pages := int(self.sql("show global status like 'innodb_buffer_pool_pages_dirty'").split()[-1]):
                if time.monotonic() > deadline:
                    raise BenchError(f"Cannot quiet MariaDB, pages stay dirty: {pages}")
                time.sleep(0.1)
        finally:
            self.sql("set global innodb_max_dirty_pages_pct = default")
