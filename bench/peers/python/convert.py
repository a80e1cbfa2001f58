"""Converts a client file with Polars or DuckDB, and prints the seconds that the engine took."""

import importlib
import os
import sys
import time
from typing import Any


def with_polars(polars: Any, source: str, target: str) -> None:
    schema = {
        "name": polars.String,
        "nickname": polars.String,
        "age": polars.UInt16,
        "email": polars.String,
        "salary_range": polars.Decimal(12, 2),
    }
    frame = polars.scan_csv(source, has_header=False, schema=schema)
    frame.sink_csv(target, separator=";", include_header=False)


def with_duckdb(duckdb: Any, source: str, target: str) -> None:
    columns = {
        "name": "text",
        "nickname": "text",
        "age": "usmallint",
        "email": "text",
        "salary_range": "decimal(12,2)",
    }
    rows = duckdb.read_csv(source, header=False, auto_detect=False, columns=columns)
    rows.write_csv(target, sep=";", header=False)


def main(engine: str, source: str, target: str) -> None:
    module = importlib.import_module(engine)
    start = time.perf_counter()
    {"polars": with_polars, "duckdb": with_duckdb}[engine](module, source, target)
    with open(target, "rb") as written:
        os.fsync(written.fileno())
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main(*sys.argv[1:])
