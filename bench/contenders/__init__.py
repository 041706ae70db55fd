"""DVT, its peers and the floors, in the order of the table's columns."""

from bench.contenders.bare_duckdb import BareDuckDb
from bench.contenders.contender import Contender
from bench.contenders.dbt_duckdb import DbtDuckDb
from bench.contenders.dbt_postgres import DbtPostgres
from bench.contenders.dvt import Dvt
from bench.contenders.pipe import Pipe
from bench.contenders.sling import Sling

CONTENDERS: dict[str, Contender] = {
    each.name: each for each in (Dvt(), DbtDuckDb(), DbtPostgres(), Sling(), BareDuckDb(), Pipe())
}
