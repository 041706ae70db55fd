# Paths start from this project. All that a run creates lies under target/.
shop:
  target: warehouse
  outputs:
    warehouse:
      type: duckdb
      path: target/warehouse.duckdb
      threads: 4
    crm:
      type: sqlite
      path: target/crm.db
    landing:
      type: filesystem
      path: landing
    exports:
      type: filesystem
      path: target/exports
