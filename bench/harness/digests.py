"""Short summaries of outputs, equal when the outputs agree."""

import hashlib
import re
from pathlib import Path

import duckdb  # type: ignore[import-not-found, unused-ignore]

from .databases import Database
from .inputs import CLIENT_COLUMNS
from .system import OUTPUT, SCRATCH, Failure


def clients(file: Path, separator: str, *, table: bool = False, header: bool = False, where: str = "true") -> str:
    """By value, since a peer may print 50.80 as 50.8. The rows of a `table` have no order."""
    columns = dict.fromkeys(CLIENT_COLUMNS.split(","), "text")
    position = "0" if table else "row_number() over ()"
    values = f"{position}, name, nickname, age::int, email, salary_range::decimal(18,6)"
    try:
        with duckdb.connect() as engine:
            rows = engine.read_csv(str(file), sep=separator, header=header, auto_detect=False, columns=columns)
            [(count, total)] = rows.filter(where).select(f"hash({values}) h").aggregate("count(*), sum(h)").fetchall()
    except duckdb.Error as error:
        raise Failure(f"{file}: {error}") from error
    return f"{count} rows, checksum {total}"


def imported(database: Database) -> str:
    dump = SCRATCH / "dump.tsv"
    dump.write_text(database.sql(f"select {CLIENT_COLUMNS} from client_import"), encoding="utf-8")
    return clients(dump, "\t", table=True)


def exact(content: bytes) -> str:
    return f"{len(content)} bytes, checksum {hashlib.sha256(content).hexdigest()[:16]}"


def point_sheets(database: Database) -> str:
    report = re.sub(rb"Generated .*", b"", (OUTPUT / "pointSheet.txt").read_bytes(), count=1)
    absent = (OUTPUT / "employeeWithoutPointSheet.txt").read_bytes()
    rows = database.sql("select employee_id, year, month, registry_points from point_sheet order by 1, 2, 3")
    return f"report {exact(report)}; absent {exact(absent)}; table {exact(rows.encode())}"


def lines() -> str:
    """Counts all that a job printed or wrote."""
    return str(sum(file.read_bytes().count(b"\n") for file in OUTPUT.iterdir() if file.is_file()))
