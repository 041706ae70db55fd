"""Installs the peers and the data generator, and finds their programs."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.process import BenchError, Command, progress

REQUIREMENTS = Path(__file__).with_name("requirements.txt")
# The peers' DuckDB is the newest for which both scanners come as wheels, and has no build for a later Python.
PYTHON_VERSION = Path(__file__).with_name(".python-version")
OVERRIDES = Path(__file__).with_name("overrides.txt")
RUN_SQL = "import duckdb, json, sys; print(json.dumps(duckdb.connect().execute(sys.stdin.read()).fetchall()))"


@dataclass(frozen=True)
class Tools:
    home: Path

    def install(self) -> None:
        """Builds the environment, unless it already holds the pinned versions."""
        python = PYTHON_VERSION.read_text().strip()
        wanted = python + REQUIREMENTS.read_text() + OVERRIDES.read_text()
        receipt = self.home / "installed.txt"
        if receipt.exists() and receipt.read_text() == wanted:
            return
        if not shutil.which("uv"):
            raise BenchError("Cannot install the peers, uv is not on the PATH\nhint: pip install uv")
        progress(f"Installing the peers in {self.home}")
        Command(["uv", "venv", "--clear", "--no-project", "--python", python, self.home]).output()
        # Where Python may not write bytecode, a peer would otherwise compile all of its modules at each start.
        install = ["uv", "pip", "install", "--compile-bytecode"]
        Command([*install, "--python", self.home, "-r", REQUIREMENTS, "--override", OVERRIDES]).output()
        scanners = self.home.glob("lib/*/site-packages/duckdb_extension_*/extensions/*/*.duckdb_extension")
        self.duckdb([f"install {literal(scanner)}" for scanner in scanners])
        receipt.write_text(wanted)

    def program(self, name: str) -> Path:
        return self.home / "bin" / name

    @property
    def sling(self) -> Path:
        for binary in self.home.glob("lib/*/site-packages/sling_linux_*/bin/sling-linux-*"):
            return binary
        raise BenchError("Cannot find Sling, it has no wheel for this processor")

    @property
    def duckdb_settings(self) -> dict[str, str]:
        """What every DuckDB needs to find the scanners, and to download no others."""
        return {"extension_directory": str(self.home / "extensions"), "autoinstall_known_extensions": "false"}

    def duckdb_script(self, statements: list[str]) -> str:
        settings = [f"set {name} = {literal(value)}" for name, value in self.duckdb_settings.items()]
        return ";\n".join([*settings, "set enable_progress_bar = false", *statements])

    def duckdb(self, statements: list[str]) -> list[list[Any]]:
        """Runs the statements in a fresh DuckDB and returns the rows of the last."""
        printed = Command([self.program("python"), "-c", RUN_SQL]).output(self.duckdb_script(statements))
        rows: list[list[Any]] = json.loads(printed)
        return rows


def literal(text: str | Path) -> str:
    """Quotes text for SQL."""
    return "'" + str(text).replace("'", "''") + "'"
