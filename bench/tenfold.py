"""Makes ten times the rows of lineitem in PostgreSQL and of orders in MariaDB, for a while."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from bench.process import progress
from bench.site import Site
from bench.tpch import TABLES, Dataset
from bench.workloads import Place

DATABASE = "tpch_tenfold"
COPIES = 10


@contextmanager
def tenfold(site: Site, with_orders: bool) -> Iterator[Site]:
    """Yields a site whose tables hold ten copies, each with order keys of its own, so that a join grows tenfold too."""
    progress("Making the tenfold tables")
    stride = int(site.databases[Place.PG].sql("select max(o_orderkey) from orders"))
    shifts = [copy * stride for copy in range(COPIES)]
    originals = {
        table: "(" + " union all ".join(_shifted(table, site.data.originals[table], shift) for shift in shifts) + ")"
        for table in ("lineitem", "orders")
    }
    try:
        _grow_lineitem(site, shifts)
        if with_orders:
            _grow_orders(site, shifts)
        yield replace(site, data=Dataset(DATABASE, originals))
    finally:
        site.postgres.drop(DATABASE)
        site.mariadb.drop(DATABASE)


def _shifted(table: str, relation: str, shift: int) -> str:
    order_key, *others = TABLES[table].types
    return f"select {order_key} + {shift} as {order_key}, {', '.join(others)} from {relation}"


def _grow_lineitem(site: Site, shifts: list[int]) -> None:
    # PostgreSQL cannot read across databases, so the rows pass through the client. FREEZE spares a vacuum's rewrite.
    table = TABLES["lineitem"]
    rows = " union all ".join(_shifted("lineitem", "lineitem", shift) for shift in shifts)
    site.postgres.recreate(DATABASE)
    site.postgres.pipe(site.data.database, f"({rows})", DATABASE, "lineitem", table.columns).output()
    site.postgres.sql(f"alter table lineitem add primary key ({table.key}); vacuum analyze lineitem", DATABASE)


def _grow_orders(site: Site, shifts: list[int]) -> None:
    original = f"{site.data.database}.orders"
    inserts = [f"insert into orders {_shifted('orders', original, shift)}" for shift in shifts]
    site.mariadb.recreate(DATABASE)
    site.mariadb.sql("; ".join([f"create table orders like {original}", *inserts, "analyze table orders"]), DATABASE)
