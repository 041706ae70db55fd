"""Compares what a contender landed with DuckDB's answer over the generator's own files."""

from dataclasses import dataclass

from bench.process import BenchError
from bench.site import Site
from bench.tpch import PADDED_COLUMNS
from bench.workloads import Workload

Columns = dict[str, str]
"""DuckDB's type by column name, in order."""


class WrongResult(BenchError):
    """A command succeeded, but the target does not hold the answer."""


@dataclass(frozen=True)
class Digest:
    columns: list[str]
    rows: int
    checksum: int
    """The sum of the rows' hashes: blind to order, but not to duplicates."""


class Reference:
    """The right answer to each model of a workload."""

    def __init__(self, site: Site, workload: Workload) -> None:
        self._site = site
        self._target = workload.target
        queries = workload.render(lambda _, table: site.data.originals[table])
        relations = {model: f"({sql})" for model, sql in queries.items()}
        self._columns = self._describe([], relations)
        self._digests = self._digest([], relations, self._columns)

    @property
    def rows(self) -> int:
        return sum(digest.rows for digest in self._digests.values())

    def verify(self) -> None:
        """Raises WrongResult unless the target holds every model's answer."""
        setup = self._site.attach(self._target)
        relations = {model: self._site.relation(self._target, model) for model in self._digests}
        try:
            landed = self._digest(setup, relations, self._describe(setup, relations))
        except BenchError as error:
            raise WrongResult(f"Cannot read the result: {error}") from error
        for model, expected in self._digests.items():
            if landed[model] != expected:
                raise WrongResult(f"{model} holds {landed[model]}, expected {expected}")

    def _describe(self, setup: list[str], relations: dict[str, str]) -> dict[str, Columns]:
        queries = [
            f"select '{model}', column_name, column_type from (describe from {relation})"
            for model, relation in relations.items()
        ]
        columns: dict[str, Columns] = {model: {} for model in relations}
        for model, name, kind in self._site.tools.duckdb([*setup, " union all ".join(queries)]):
            columns[model][name] = kind
        return columns

    def _digest(self, setup: list[str], relations: dict[str, str], found: dict[str, Columns]) -> dict[str, Digest]:
        queries = []
        for model, relation in relations.items():
            values = ", ".join(
                _normalized(name, kind, found[model].get(name)) for name, kind in self._columns[model].items()
            )
            queries.append(f"select '{model}', count(*), coalesce(sum(hash({values})), 0) from {relation}")
        # One statement for each model, as the scanners hold a connection for every scan in a statement.
        collect = ["create temp table digests (model text, n bigint, checksum hugeint)"]
        collect += [f"insert into digests {query}" for query in queries]
        rows = self._site.tools.duckdb([*setup, *collect, "from digests"])
        return {model: Digest(list(found[model]), count, checksum) for model, count, checksum in rows}


def _normalized(column: str, reference_type: str, landed_type: str | None) -> str:
    """Returns an expression that ignores the width of the landed type and the padding of CHAR, and no more."""
    if column in PADDED_COLUMNS:
        return f'rtrim("{column}")'
    # More digits than any answer has, so that a stray fraction is not rounded away.
    exact = reference_type.startswith("DECIMAL") or reference_type.endswith(("INT", "INTEGER"))
    if exact and landed_type == "DOUBLE":
        # A seed's amounts land as doubles, which only their text gives back exactly.
        return f'"{column}"::text::decimal(18, 4)::decimal(38, 10)'
    return f'"{column}"::{"decimal(38, 10)" if exact else reference_type}'
