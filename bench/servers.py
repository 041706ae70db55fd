"""Starts and stops a private PostgreSQL and MariaDB on loopback, with default durability."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.engines import HOST, USER, Engine, MariaDb, Postgres
from bench.process import BenchError

SERVER_VARIABLES = {"PATH": "/usr/sbin:/usr/bin:/bin", "LC_ALL": "C.UTF-8", "TZ": "UTC"}
# Covers crash recovery after a killed run.
START_SECONDS = 300


@dataclass(frozen=True)
class Recipe:
    """One server. Its commands run in `home`, which holds the `login` file and the folder `data`."""

    engine: Engine
    home: Path
    account: str
    """Who runs it in place of root, which both servers refuse."""
    login: str
    initialize: Sequence[str]
    serve: Sequence[str]
    stop: signal.Signals


@contextmanager
def running(home: Path) -> Iterator[tuple[Postgres, MariaDb]]:
    """Runs both servers on free ports. Their data stays under `home` for the next time."""
    secret = home / "password"
    if not secret.exists():
        secret.touch(mode=0o600)
        secret.write_text(secrets.token_hex(12))
    with socket.create_server((HOST, 0)) as one, socket.create_server((HOST, 0)) as other:
        postgres = Postgres(one.getsockname()[1], secret.read_text())
        mariadb = MariaDb(other.getsockname()[1], secret.read_text())
    with _serving(_postgres(postgres, home / "postgres")), _serving(_mariadb(mariadb, home / "mariadb")):
        yield postgres, mariadb


def _postgres(engine: Postgres, home: Path) -> Recipe:
    installed = [server.parent for server in Path("/usr/lib/postgresql").glob("*/bin/postgres")]
    if not installed:
        raise BenchError("Cannot find PostgreSQL\nhint: apt-get install postgresql")
    binaries = max(installed, key=lambda folder: float(folder.parent.name))
    locale = "--encoding=UTF8 --locale-provider=icu --icu-locale=en-US"
    return Recipe(
        engine,
        home,
        account="postgres",
        login=engine.password,
        initialize=f"{binaries}/initdb -D data -U {USER} --auth=scram-sha-256 --pwfile=login {locale}".split(),
        serve=f"{binaries}/postgres -D data -h {HOST} -p {engine.port} --unix_socket_directories=".split(),
        stop=signal.SIGINT,
    )


def _mariadb(engine: MariaDb, home: Path) -> Recipe:
    if not shutil.which("mariadbd", path=SERVER_VARIABLES["PATH"]):
        raise BenchError("Cannot find MariaDB\nhint: apt-get install mariadb-server")
    shared = ["--no-defaults", f"--datadir={home / 'data'}", "--skip-name-resolve"]
    network = [f"--bind-address={HOST}", f"--port={engine.port}", "--socket=mariadb.sock"]
    settings = ["--innodb-buffer-pool-size=2G", "--character-set-server=utf8mb4", "--local-infile=1"]
    return Recipe(
        engine,
        home,
        account="mysql",
        login=f"grant all on *.* to '{USER}'@'{HOST}' identified by '{engine.password}';\n",
        initialize=["mariadb-install-db", *shared, "--skip-test-db"],
        serve=["mariadbd", *shared, *network, *settings, f"--init-file={home / 'login'}"],
        stop=signal.SIGTERM,
    )


@contextmanager
def _serving(recipe: Recipe) -> Iterator[None]:
    log = recipe.home.with_suffix(".log")
    log.write_text("")
    initialized = recipe.home / "initialized"
    if not initialized.exists():
        _create_home(recipe)
        if _launch(recipe, recipe.initialize, log).wait():
            raise BenchError(f"Cannot initialize {recipe.engine.kind}, see {log}")
        initialized.touch()
    server = _launch(recipe, recipe.serve, log)
    try:
        _await_login(recipe.engine, server, log)
        yield
    finally:
        server.send_signal(recipe.stop)
        server.wait()


def _create_home(recipe: Recipe) -> None:
    shutil.rmtree(recipe.home, ignore_errors=True)
    recipe.home.mkdir(mode=0o700)
    (recipe.home / "login").write_text(recipe.login)
    if os.geteuid() == 0:
        for path in (recipe.home / "login", recipe.home):
            shutil.chown(path, recipe.account, recipe.account)


def _launch(recipe: Recipe, arguments: Sequence[str], log: Path) -> subprocess.Popen[bytes]:
    identity: dict[str, Any] = {}
    if os.geteuid() == 0:
        identity = {"user": recipe.account, "group": recipe.account, "extra_groups": []}
    with log.open("a") as sink:
        # In a session of its own, Ctrl-C does not reach the server before the clean-up that needs it.
        return subprocess.Popen(
            arguments,
            cwd=recipe.home,
            env=SERVER_VARIABLES,
            stdin=subprocess.DEVNULL,
            stdout=sink,
            stderr=sink,
            start_new_session=True,
            **identity,
        )


def _await_login(engine: Engine, server: subprocess.Popen[bytes], log: Path) -> None:
    deadline = time.monotonic() + START_SECONDS
    while True:
        try:
            engine.sql("select 1")
            return
        except BenchError as error:
            if server.poll() is not None or time.monotonic() > deadline:
                raise BenchError(f"Cannot start {engine.kind}, see {log}: {error}") from error
            time.sleep(0.2)
