"""Scratch databases, reached through each server's own client."""

import shutil
import socket
from abc import ABC, abstractmethod
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import ClassVar
from urllib.parse import SplitResult, urlsplit

from .system import ROOT, SCRATCH, Word, call

running = ExitStack()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@cache
def server(kind: str) -> SplitResult:
    script = ROOT / "scripts/databases"
    env = {"BATCH_DATABASES_DIR": str(SCRATCH / kind), f"BATCH_{kind.upper()}_PORT": str(free_port())}
    running.callback(call, script, "stop", kind, env=env)
    call(script, "start", kind, env=env)
    exports = dict(line.split("=", 1) for line in call(script, "env", env=env).splitlines())
    return urlsplit(exports[f"export BATCH_TEST_{kind.upper()}_URL"])


def header(file: Path) -> str:
    with file.open(encoding="utf-8") as lines:
        return next(lines).strip()


@dataclass(frozen=True)
class Database(ABC):
    title: ClassVar[str]
    client: ClassVar[str]
    name: str

    @abstractmethod
    def env(self) -> dict[str, str]:
        """The variables that lead `jobs` and Spring Batch here."""

    @abstractmethod
    def arguments(self, *statements: str) -> list[Word]:
        """What the client needs to run `statements` and print their rows separated by tabs."""

    @abstractmethod
    def recreate(self) -> None: ...

    def sql(self, *statements: str) -> str:
        return call(self.client, *self.arguments(*statements))


class Sqlite(Database):
    title, client = "SQLite", "sqlite3"

    @property
    def file(self) -> Path:
        return SCRATCH / f"{self.name}.db"

    def env(self) -> dict[str, str]:
        jdbc = f"jdbc:sqlite:{self.file}?journal_mode=WAL&synchronous=FULL"
        return {"DATABASE_URL": f"sqlite://{self.file}", "JDBC_URL": jdbc}

    def arguments(self, *statements: str) -> list[Word]:
        return ["-init", "/dev/null", "-bail", "-tabs", self.file, *statements]

    def recreate(self) -> None:
        for file in SCRATCH.glob(f"{self.file.name}*"):
            shutil.rmtree(file) if file.is_dir() else file.unlink()
        self.file.touch()

    def load(self, table: str, file: Path) -> None:
        self.sql(
            f'.import --csv "{file}" staging',
            f"insert into {table} ({header(file)}) select * from staging",
            "drop table staging",
        )


class Served(Database):
    kind: ClassVar[str]
    driver: ClassVar[str]
    jdbc_options: ClassVar[str]
    # The drivers' defaults differ on TLS, so it is off for all.
    no_tls: ClassVar[str]

    @property
    def url(self) -> SplitResult:
        return server(self.kind)._replace(path=f"/{self.name}", query=self.no_tls)

    def env(self) -> dict[str, str]:
        url = self.url
        options = f"user={url.username}&password={url.password}&{self.jdbc_options}"
        jdbc = f"jdbc:{self.driver}://{url.hostname}:{url.port}{url.path}?{options}"
        return {"DATABASE_URL": url.geturl(), "JDBC_URL": jdbc}

    def recreate(self) -> None:
        admin = type(self)(server(self.kind).path.lstrip("/"))
        admin.sql(f"drop database if exists {self.name}", f"create database {self.name}")


class Postgres(Served):
    title, client, kind, driver = "PostgreSQL", "psql", "postgres", "postgresql"
    no_tls = "sslmode=disable"
    jdbc_options = f"reWriteBatchedInserts=true&{no_tls}"

    def arguments(self, *statements: str) -> list[Word]:
        commands = [f"--command={statement}" for statement in statements]
        return ["-XqAt", "-F\t", "-vON_ERROR_STOP=1", *commands, self.url.geturl()]

    def load(self, table: str, file: Path) -> None:
        # Vacuuming now keeps the server from doing it during a timed run.
        self.sql(self.copy_from(table, file), f"vacuum analyze {table}")

    @staticmethod
    def copy_from(table: str, file: Path) -> str:
        return rf"\copy {table} ({header(file)}) from '{file}' csv header"


class MariaDb(Served):
    title, client, kind, driver = "MariaDB", "mariadb", "mysql", "mariadb"
    no_tls = "ssl-mode=disabled"
    jdbc_options = "useBulkStmts=true&sslMode=disable"

    def arguments(self, *statements: str) -> list[Word]:
        url = self.url
        login = [f"-h{url.hostname}", f"-P{url.port}", f"-u{url.username}", f"-p{url.password}"]
        options = ["--no-defaults", "--default-character-set=utf8mb4", "-NB"]
        return [*options, *login, "-e", ";".join(statements), self.name]
