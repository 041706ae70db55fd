# /// script
# requires-python = ">=3.15"
# dependencies = ["fastavro==1.16.0", "pyarrow==27.0.0"]
# ///
"""Checks the files that DVT wrote under ours/ in the folder given, and writes the same rows beside them."""

import csv
import gzip
import io
import json
import sys
from compression import zstd
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import fastavro
import pyarrow
import pyarrow.dataset
import pyarrow.ipc
import pyarrow.parquet

FIRST = {
    "id": 1,
    "shop": "a/b é",
    "open": True,
    "share": 0.1,
    "price": Decimal("-1234567890123456789.05"),
    "day": date(1969, 12, 31),
    "moment": datetime(2024, 2, 29, 1, 2, 3, 4, UTC),
    "label": 'it\'s, "so"\n🎉',
    "bytes": b"\x00\xff",
    "list": [1, None],
    "record": {"n": 2},
    "total": 7,
}
ROWS = [FIRST, dict.fromkeys(FIRST) | {"id": 2}]
SCALARS = [{name: value for name, value in row.items() if name not in ("bytes", "list", "record")} for row in ROWS]
AVRO_TYPES = {
    "id": "long",
    "shop": "string",
    "open": "boolean",
    "share": "double",
    "price": {"type": "bytes", "logicalType": "decimal", "precision": 21, "scale": 2},
    "day": {"type": "int", "logicalType": "date"},
    "moment": {"type": "long", "logicalType": "timestamp-micros"},
    "label": "string",
    "bytes": "bytes",
    "list": {"type": "array", "items": ["null", "long"]},
    "record": {"type": "record", "name": "Inner", "fields": [{"name": "n", "type": "long"}]},
    "total": "long",
}
CODECS = {".gz": gzip, ".zst": zstd}

lake = Path(sys.argv[1])


def ours(extension):
    return lake / "ours" / extension / f"stock.{extension}"


def text_of(file):
    return (CODECS[file.suffix].decompress(file.read_bytes()) if file.suffix in CODECS else file.read_bytes()).decode()


def write_text(extension, text):
    file = lake / f"theirs.{extension}"
    file.write_bytes(CODECS[file.suffix].compress(text.encode()) if file.suffix in CODECS else text.encode())


def expect(what, found, wanted):
    if found != wanted:
        sys.exit(f"{what} holds {found}, and not {wanted}")


def check_ours():
    expect("parquet", pyarrow.parquet.read_table(ours("parquet")).to_pylist(), ROWS)
    expect("ipc", pyarrow.ipc.open_file(ours("ipc")).read_all().to_pylist(), ROWS)
    with ours("avro").open("rb") as file:
        expect("avro", list(fastavro.reader(file)), ROWS)
    partitioned = pyarrow.dataset.dataset(lake / "ours/partitioned/stock", partitioning="hive")
    expect("partitioned", partitioned.to_table().sort_by("id").to_pylist(), ROWS)

    spelled = {"day": "1969-12-31", "moment": "2024-02-29 01:02:03.000004+00", "bytes": r"\x00\xFF"}
    objects = [FIRST | spelled | {"share": Decimal("0.1")}, ROWS[1]]
    expect("json", json.loads(text_of(ours("json")), parse_float=Decimal), objects)
    for extension in ("jsonl", "jsonl.gz"):
        lines = text_of(ours(extension)).splitlines()
        expect(extension, [json.loads(line, parse_float=Decimal) for line in lines], objects)
    cells = {name: str(value) for name, value in FIRST.items()} | spelled | {"open": "true", "list": "[1, NULL]"}
    for extension in ("csv", "csv.zst"):
        rows = list(csv.DictReader(io.StringIO(text_of(ours(extension)))))
        expect(extension, rows, [cells, dict.fromkeys(FIRST, "") | {"id": "2"}])


def write_theirs():
    table = pyarrow.Table.from_pylist(ROWS)
    pyarrow.parquet.write_table(table, lake / "theirs.parquet")
    pyarrow.parquet.write_to_dataset(table, lake / "partitioned", partition_cols=["shop"])
    with pyarrow.ipc.new_file(lake / "theirs.ipc", table.schema) as writer:
        writer.write_table(table)
    fields = [{"name": name, "type": ["null", kind]} for name, kind in AVRO_TYPES.items()]
    with (lake / "theirs.avro").open("wb") as file:
        fastavro.writer(file, {"type": "record", "name": "Row", "fields": fields}, ROWS, codec="deflate")

    price = str(FIRST["price"])
    objects = [json.dumps(row, default=str).replace(f'"{price}"', price) for row in SCALARS]
    write_text("json", f"[{','.join(objects)}]")
    for extension in ("jsonl", "jsonl.gz"):
        write_text(extension, "\n".join(objects))
    text = io.StringIO()
    csv.writer(text).writerows([SCALARS[0].keys(), *(row.values() for row in SCALARS)])
    for extension in ("csv", "csv.zst"):
        write_text(extension, text.getvalue())


check_ours()
write_theirs()
