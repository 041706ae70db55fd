"""What the benchmark asks of a contender."""

import shutil
from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar

from bench.process import Command
from bench.site import Site
from bench.workloads import Kind, Workload

THREADS = 4


class Contender(ABC):
    name: ClassVar[str]
    is_peer: ClassVar[bool] = False
    """Whether the goal is set against it. A floor is not a peer."""

    def supports(self, workload: Workload) -> bool:
        return workload.kind is Kind.TABLE

    def folder(self, site: Site, workload: Workload) -> Path:
        return site.home / site.data.database / self.name / workload.name

    def prepare(self, site: Site, workload: Workload) -> Command:
        """Writes its files afresh and returns the command that builds every model into an empty target."""
        folder = self.folder(site, workload)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        return self._write(site, workload, folder)

    def edit(self, site: Site, workload: Workload) -> None:
        """Changes a model's text but not its answer. Does nothing where there are no model files."""

    @abstractmethod
    def _write(self, site: Site, workload: Workload, folder: Path) -> Command: ...
