"""Times contenders on one workload and checks what they land."""

import statistics
from dataclasses import dataclass, field

from bench.check import Reference, WrongResult
from bench.contenders.contender import Contender
from bench.process import BenchError, Command, Usage, progress
from bench.site import Site
from bench.workloads import NEWEST_ORDERS, Kind, Workload


@dataclass
class Outcome:
    contender: Contender
    runs: list[Usage] = field(default_factory=list)
    """The timed runs. They count only if there is no `error`."""
    error: BenchError | None = None

    @property
    def seconds(self) -> float:
        return statistics.median(run.seconds for run in self.runs)

    @property
    def peak_megabytes(self) -> float:
        return max(run.peak_megabytes for run in self.runs)

    @property
    def failure(self) -> str:
        return "wrong result" if isinstance(self.error, WrongResult) else "failed"


@dataclass(frozen=True)
class Race:
    workload: Workload
    rows: int
    outcomes: dict[str, Outcome]
    """By contender, for those that support the workload."""

    @property
    def failed(self) -> bool:
        return any(outcome.error for outcome in self.outcomes.values())


def race(site: Site, workload: Workload, contenders: list[Contender], repeat: int, edited: bool = False) -> Race:
    """Gives each contender one untimed run and `repeat` timed ones. One that fails drops out alone.

    They take turns, so that a drift in the machine's speed falls on all alike. The first result and the last are
    checked, because a cold run and a warm one take different paths.
    """
    reference = Reference(site, workload)
    outcomes = {contender.name: Outcome(contender) for contender in contenders if contender.supports(workload)}
    commands: dict[str, Command] = {}
    for lap in range(repeat + 1):
        for name, outcome in outcomes.items():
            if outcome.error:
                continue
            contender = outcome.contender
            try:
                if not lap:
                    commands[name] = contender.prepare(site, workload)
                elif edited:
                    contender.edit(site, workload)
                _reset(site, workload, commands[name])
                site.settle()
                usage = commands[name].measure(contender.folder(site, workload) / "output.log")
                if lap in (0, repeat):
                    reference.verify()
            except BenchError as error:
                outcome.error = error
                progress(f"{workload.name}, {name}: {outcome.failure}: {error}")
                continue
            progress(f"{workload.name}, {name}, {f'run {lap}' if lap else 'untimed'}: {usage.seconds:.2f} s")
            if lap:
                outcome.runs.append(usage)
    site.drop(workload.target, list(workload.models))
    return Race(workload, reference.rows, outcomes)


def _reset(site: Site, workload: Workload, command: Command) -> None:
    """Drops the target. For an increment, the contender builds it again and the newest rows are taken out."""
    site.drop(workload.target, list(workload.models))
    if workload.kind is Kind.INCREMENT:
        command.output()
        [model] = workload.models
        for statement in (f"delete from {model} where {NEWEST_ORDERS}", f"vacuum analyze {model}"):
            site.databases[workload.target].sql(statement)
