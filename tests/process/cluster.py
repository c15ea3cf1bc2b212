"""Run a temporary PostgreSQL server that a test may stop, and a PgBouncer connection pooler."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from sqlalchemy import make_url

_OS_USER = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root


def _find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class PostgresCluster:
    """A new PostgreSQL cluster in `working_directory` that listens on a free loopback port."""

    def __init__(self, bin_directory, working_directory):
        self._bin_directory, self._working_directory = bin_directory, working_directory
        self._port = _find_free_port()
        self.url = f"postgresql://tenfoot@127.0.0.1:{self._port}/postgres"
        self._run_program("initdb", "--username=tenfoot", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")

    def start(self):
        """Start the server, and wait until it accepts connections."""
        settings = f"-h 127.0.0.1 -p {self._port} -c unix_socket_directories= -c fsync=off"
        self._run_program("pg_ctl", "start", "--log=log", f"--options={settings}")

    def stop(self):
        """Stop the server if it is running."""
        if (self._working_directory / "data/postmaster.pid").exists():
            self._run_program("pg_ctl", "stop", "--mode=fast")

    def _run_program(self, program, *arguments):
        command = [self._bin_directory / program, "--pgdata=data", *arguments]
        subprocess.run(command, cwd=self._working_directory, user=_OS_USER, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def run_temporary_cluster():
    """Yield a running `PostgresCluster` and delete it afterwards. Skip the test if `initdb` is not installed."""
    initdb_path = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not initdb_path:
        pytest.skip("needs PostgreSQL's initdb and pg_ctl")
    with tempfile.TemporaryDirectory() as temporary_directory:
        if _OS_USER:
            shutil.chown(temporary_directory, _OS_USER)
        cluster = PostgresCluster(Path(initdb_path).parent, Path(temporary_directory))
        try:
            cluster.start()
            yield cluster
        finally:
            cluster.stop()


@contextmanager
def run_pgbouncer(url):
    """Yield the URL of a PgBouncer in front of `url`. Skip the test if it is not installed.

    The pooler assigns each transaction to the server connection that has been idle longest.
    """
    program_path = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program_path:
        pytest.skip("needs pgbouncer")
    server_url, port = make_url(url), _find_free_port()
    with tempfile.NamedTemporaryFile("w", suffix=".ini") as config_file:
        config_file.write(
            f"[databases]\n* = host={server_url.host} port={server_url.port} user={server_url.username}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n"
            "pool_mode = transaction\nserver_round_robin = 1\nlog_connections = 0\nlog_disconnections = 0\n"
        )
        config_file.flush()
        Path(config_file.name).chmod(0o644)
        with subprocess.Popen(
            [program_path, config_file.name], user=_OS_USER, stderr=subprocess.PIPE, text=True
        ) as pooler:
            try:
                next(line for line in pooler.stderr if "process up" in line)
                yield str(server_url.set(port=port))
            finally:
                pooler.kill()
