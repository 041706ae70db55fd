"""A floor: psql's binary COPY piped into psql's COPY FREEZE."""

from pathlib import Path

from bench.contenders.contender import Contender
from bench.process import Command
from bench.site import Site
from bench.tpch import TABLES
from bench.workloads import Place, Workload


class Pipe(Contender):
    name = "pipe"

    def supports(self, workload: Workload) -> bool:
        route = workload.copied and (workload.copied[0], workload.target)
        return super().supports(workload) and route == (Place.PG, Place.WAREHOUSE)

    def _write(self, site: Site, workload: Workload, folder: Path) -> Command:
        assert workload.copied
        place, table = workload.copied
        [model] = workload.models
        source, target = site.databases[place], site.databases[workload.target]
        return site.postgres.pipe(source.name, table, target.name, model, TABLES[table].declaration)
