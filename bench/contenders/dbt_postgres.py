"""Plain dbt on the default target, given the very project that DVT gets."""

from pathlib import Path

from bench.contenders.dvt import Dvt
from bench.site import Site
from bench.workloads import Kind, Workload


class DbtPostgres(Dvt):
    name = "dbt-postgres"
    is_peer = True

    def supports(self, workload: Workload) -> bool:
        return workload.kind is Kind.STANDARD

    def _program(self, site: Site) -> Path:
        return site.tools.program("dbt")
