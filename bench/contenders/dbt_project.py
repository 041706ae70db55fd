"""What DVT and dbt-duckdb share: a dbt project with the same models, and the same command line."""

import json
import time
from abc import abstractmethod
from pathlib import Path

from bench.contenders.contender import Contender
from bench.process import Command
from bench.site import Site
from bench.workloads import Place, Workload

Settings = dict[str, object]


class DbtProject(Contender):
    def edit(self, site: Site, workload: Workload) -> None:
        model = self.folder(site, workload) / "models" / f"{next(iter(workload.models))}.sql"
        with model.open("a") as file:
            file.write(f"-- edited at {time.time_ns()}\n")

    def _write(self, site: Site, workload: Workload, folder: Path) -> Command:
        sources = [
            {"name": place, **self._source(site, place), "tables": [{"name": table} for table in tables]}
            for place, tables in workload.sources.items()
        ]
        outputs = self._outputs(site, workload)
        (folder / "models").mkdir()
        write_yaml(folder / "dbt_project.yml", {"name": "bench", "version": "1.0", "profile": "bench"})
        write_yaml(folder / "profiles.yml", {"bench": {"target": next(iter(outputs)), "outputs": outputs}})
        write_yaml(folder / "models" / "sources.yml", {"version": 2, "sources": sources})
        for model, sql in workload.render(lambda place, table: f"{{{{ source('{place}', '{table}') }}}}").items():
            config = ", ".join(f"{key}={value!r}" for key, value in self._config(site, workload, model).items())
            (folder / "models" / f"{model}.sql").write_text(f"{{{{ config({config}) }}}}\n{sql}\n")
        folders: list[str | Path] = ["--project-dir", folder, "--profiles-dir", folder]
        return Command([self._program(site), "run", *folders, "-s", *workload.models])

    @abstractmethod
    def _program(self, site: Site) -> Path: ...

    @abstractmethod
    def _outputs(self, site: Site, workload: Workload) -> dict[str, Settings]:
        """Returns the profile's outputs, the default target first."""

    @abstractmethod
    def _source(self, site: Site, place: Place) -> Settings: ...

    @abstractmethod
    def _config(self, site: Site, workload: Workload, model: str) -> dict[str, str]: ...


def write_yaml(path: Path, document: Settings) -> None:
    """Writes JSON, which is YAML too and needs no library."""
    path.write_text(json.dumps(document, indent=2) + "\n")
