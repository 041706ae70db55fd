# One profile holds outputs of any types. Paths start from this folder.
# Keep passwords out of this file: write password: "{{ env_var('NAME') }}", and set NAME in .env.
PROJECT_NAME:
  target: warehouse
  outputs:
    warehouse:
      type: duckdb
      path: data/warehouse.duckdb
      threads: 4
    landing:
      type: filesystem
      path: landing
