"""Keeps the loaded servers up, for profiling by hand."""

import signal
from contextlib import suppress

from bench.contenders.contender import Contender
from bench.process import NO_TELEMETRY, Command
from bench.site import Site
from bench.workloads import Workload


def serve(site: Site, workloads: list[Workload], contenders: list[Contender]) -> None:
    """Writes the projects, prints their commands and waits until interrupted."""
    print(f"export {Command([], NO_TELEMETRY).shell()}")
    for place, database in site.databases.items():
        print(f"\n# Database {place}\n{database.engine.client(database.name).shell()}")
    print(f"\n# Files land in {site.lake}")
    for workload in workloads:
        for contender in contenders:
            if contender.supports(workload):
                command = contender.prepare(site, workload)
                print(f"\n# {workload.name}, in {contender.folder(site, workload)}\n{command.shell()}")
    print("\n# Serving until interrupted. Nothing drops the targets between your runs.", flush=True)
    with suppress(KeyboardInterrupt):
        signal.pause()
