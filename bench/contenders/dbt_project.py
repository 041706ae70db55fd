"""What DVT and dbt-duckdb share: a dbt project with the same models, and the same command line."""

import json
import time
from abc import abstractmethod
from pathlib import Path

from bench.contenders.contender import Contender
from bench.process import Command
from bench.site import Site
from bench.workloads import INCREMENT_FILTER, Kind, Place, Workload

Settings = dict[str, object]


class DbtProject(Contender):
    def edit(self, site: Site, workload: Workload) -> None:
        if workload.kind is Kind.SEED:
            return
        model = self.folder(site, workload) / "models" / f"{next(iter(workload.models))}.sql"
        with model.open("a") as file:
            file.write(f"-- edited at {time.time_ns()}\n")

    def _write(self, site: Site, workload: Workload, folder: Path) -> Command:
        outputs = self._outputs(site, workload)
        project: Settings = {"name": "bench", "version": "1.0", "profile": "bench"}
        if workload.kind is Kind.SEED and workload.copied:
            [seed] = workload.models
            site.write_csv(workload.copied[1], folder / "seeds" / f"{seed}.csv")
            placement = self._config(site, workload, seed)
            project["seeds"] = {f"+{key}": value for key, value in placement.items() if key != "materialized"}
        else:
            self._write_models(site, workload, folder / "models")
        write_yaml(folder / "dbt_project.yml", project)
        write_yaml(folder / "profiles.yml", {"bench": {"target": next(iter(outputs)), "outputs": outputs}})
        verb = {Kind.SEED: "seed", Kind.STANDARD: "build"}.get(workload.kind, "run")
        folders: list[str | Path] = ["--project-dir", folder, "--profiles-dir", folder]
        selection = [] if workload.kind is Kind.STANDARD else ["-s", *workload.models]
        return Command([self._program(site), verb, *folders, *selection])

    def _write_models(self, site: Site, workload: Workload, folder: Path) -> None:
        sources = [
            {"name": place, **self._source(site, place), "tables": [{"name": table} for table in tables]}
            for place, tables in workload.sources.items()
        ]
        folder.mkdir()
        write_yaml(folder / "sources.yml", {"version": 2, "sources": sources})
        for model, sql in workload.render(lambda place, table: f"{{{{ source('{place}', '{table}') }}}}").items():
            settings, delta = self._config(site, workload, model), ""
            if workload.kind is Kind.STANDARD:
                settings = {"materialized": "table"}
            if workload.kind is Kind.INCREMENT:
                settings["materialized"] = settings["materialized"].replace("table", "incremental")
                settings["unique_key"], delta = "o_orderkey", INCREMENT_FILTER
            config = ", ".join(f"{key}={value!r}" for key, value in settings.items())
            (folder / f"{model}.sql").write_text(f"{{{{ config({config}) }}}}\n{sql}\n{delta}")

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
