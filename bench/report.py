"""Judges timings against the goals and lays them out as Markdown."""

from collections.abc import Sequence

from bench.contenders.dvt import Dvt
from bench.contenders.pipe import Pipe
from bench.race import Outcome, Race

EDITED_GOAL = 1.0
PIPE_GOAL = 1.3


def timings(races: list[Race], contenders: list[str], edited: bool) -> str:
    header = ["Workload", "Rows", *contenders, "dvt / fastest peer", "Goal", "dvt peak RSS"]
    return table(header, [_row(race, contenders, edited) for race in races])


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *rows])


def verdict(met: bool) -> str:
    return "met" if met else "**not met**"


def _row(race: Race, contenders: list[str], edited: bool) -> list[str]:
    cells = [f"`{race.workload.name}`", f"{race.rows:,}", *(_seconds(race.outcomes.get(name)) for name in contenders)]
    finished = {name: outcome for name, outcome in race.outcomes.items() if not outcome.error}
    dvt = finished.get(Dvt.name)
    if dvt is None:
        return [*cells, "", verdict(False) if Dvt.name in race.outcomes else "", ""]
    ratios, goals = [], []
    if peers := [outcome.seconds for outcome in finished.values() if outcome.contender.is_peer]:
        ratio, goal = dvt.seconds / min(peers), EDITED_GOAL if edited else race.workload.goal
        ratios.append(f"{ratio:.2f}")
        goals.append(f"{goal:.2f}: {verdict(ratio <= goal)}")
    if not edited and (pipe := finished.get(Pipe.name)):
        ratio = dvt.seconds / pipe.seconds
        ratios.append(f"{ratio:.2f} of the pipe")
        goals.append(f"{PIPE_GOAL:.2f} of the pipe: {verdict(ratio <= PIPE_GOAL)}")
    return [*cells, "; ".join(ratios), "; ".join(goals), f"{dvt.peak_megabytes:.0f} MB"]


def _seconds(outcome: Outcome | None) -> str:
    if outcome is None:
        return ""
    return outcome.failure if outcome.error else f"{outcome.seconds:.2f}"
