"""Measures DVT's peak memory at the scale and at ten times the rows."""

from bench import report
from bench.contenders.dvt import Dvt
from bench.race import Race, race
from bench.site import Site
from bench.tenfold import tenfold
from bench.workloads import Place, Workload

WORKLOAD_NAMES = ["copy-pg", "wide-join"]
COPY_MEGABYTES = 500
# Low enough for the tenfold join to press against it.
JOIN_LIMIT_MEGABYTES = 1000


def measure(site: Site, workloads: list[Workload], repeat: int) -> tuple[str, list[Race]]:
    """Returns the table, and the races behind it."""
    small = [_race(site, workload, repeat) for workload in workloads]
    with tenfold(site, with_orders=any(Place.MARIA in workload.sources for workload in workloads)) as larger:
        large = [_race(larger, workload, repeat) for workload in workloads]
    header = ["Workload", "Rows", "Peak RSS", "Tenfold rows", "Tenfold peak RSS", "Goal"]
    return report.table(header, [_row(*pair) for pair in zip(small, large, strict=True)]), small + large


def _race(site: Site, workload: Workload, repeat: int) -> Race:
    dvt = Dvt() if workload.copied else Dvt({"federation_memory_limit": f"{JOIN_LIMIT_MEGABYTES}MB"})
    return race(site, workload, [dvt], repeat)


def _row(small: Race, large: Race) -> list[str]:
    cells = [f"`{small.workload.name}`"]
    for each in (small, large):
        outcome = each.outcomes[Dvt.name]
        cells += [f"{each.rows:,}", outcome.failure if outcome.error else f"{outcome.peak_megabytes:.0f} MB"]
    if small.failed or large.failed:
        return [*cells, report.verdict(False)]
    before, after = (each.outcomes[Dvt.name].peak_megabytes for each in (small, large))
    ceiling = COPY_MEGABYTES if small.workload.copied else COPY_MEGABYTES + JOIN_LIMIT_MEGABYTES
    goal = f"under {ceiling} MB: {report.verdict(max(before, after) < ceiling)}"
    if small.workload.copied:
        goal += f"; no higher ({after / before - 1:+.0%}): {report.verdict(after <= before)}"
    return [*cells, goal]
