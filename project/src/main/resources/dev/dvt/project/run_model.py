"""Runs one dbt Python model, and leaves its result as Parquet in the folder that holds the job."""

import json
import os
import sys
import threading
import traceback
from pathlib import Path
from typing import Any

import duckdb

# Parquet would change values of these types, so they travel as text.
LOSSY = ("HUGEINT", "UUID", "TIME WITH TIME ZONE", "INTERVAL", "BIGNUM", "BIT", "ENUM", "UNION")


def stop_when_orphaned(pipe: int) -> None:
    os.read(pipe, 1)
    os._exit(1)


def as_relation(session: Any, result: Any) -> Any:
    if isinstance(result, duckdb.DuckDBPyRelation):
        return result
    if type(result).__module__.split(".")[0] not in ("pandas", "polars", "pyarrow"):
        raise TypeError(f"model() must return a DuckDB relation or a pandas, polars or Arrow table: {type(result)}")
    # By default a column of Python objects takes its type from a sample, and later values are rounded to it.
    session.execute("set pandas_analyze_sample = 2000000000")
    session.register("dvt_result", result)
    return session.table("dvt_result")


def run(job: dict[str, Any], folder: Path) -> None:
    session = duckdb.connect(config={"temp_directory": str(folder / "spill"), **job["settings"]})
    session.execute("set TimeZone = 'UTC'")

    def load(name: str) -> Any:
        return session.sql(next(query for key, query in job["inputs"].items() if f'_{key}".' in name))

    # dbt strips the file, and a traceback must count its lines as an editor does.
    source = Path(job["file"]).read_text("utf-8") if Path(job["file"]).is_file() else ""
    padding = "\n" * source[: len(source) - len(source.lstrip())].count("\n")
    scope: dict[str, Any] = {"__name__": "dbt_model"}
    exec(compile(padding + job["code"], job["file"], "exec"), scope)  # noqa: S102 - the model is the user's own code
    result = as_relation(session, scope["model"](scope["dbtObj"](load), session))

    types = [str(each) for each in result.types]
    carriers = [
        f"cast(#{position + 1} as varchar) as c{position}"
        if any(name in each for name in LOSSY)
        else f"#{position + 1} as c{position}"
        for position, each in enumerate(types)
    ]
    result.project(", ".join(carriers)).write_parquet(str(folder / "rows.parquet"))
    (folder / "columns.json").write_text(json.dumps(list(zip(result.columns, types, strict=True))), "utf-8")


def main() -> None:
    threading.Thread(target=stop_when_orphaned, args=(os.dup(0),), daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    folder = Path(sys.argv[1])
    job = json.loads((folder / "job.json").read_text("utf-8"))
    try:
        run(job, folder)
    except (Exception, SystemExit) as error:  # noqa: BLE001 - whatever the model raises is reported
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == job["file"]]
        cause = "".join(traceback.format_exception_only(error) + traceback.format_list(frames))
        (folder / "error.txt").write_text(cause, "utf-8")
        sys.exit(1)


main()
