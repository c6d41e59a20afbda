"""Replicates a PostgreSQL table twice, with and without schemas, and compares both copies with it. See ./run."""
import glob
import json
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

ROUND_COUNT = 8
WRITES_PER_ROUND = 150
COPIES = {"with_schemas": "true", "without_schemas": "false"}
DEFINITION = """
topic: {name}.public.orders
format: json
envelope: debezium
primary_key: [id]
time: placed_at
partition: 1d
columns:
  id: int
  total: decimal(10,2)
  placed_at: timestamp
  due: date
  status: text
  note: text
"""
# Both engines run this. Each value is text, so that the comparison is exact.
COMPARISON_SQL = """SELECT id::text, total::text, (extract(epoch FROM placed_at) * 1000000)::bigint::text, due::text,
    coalesce(status, 'NULL'), coalesce(md5(note), 'NULL') FROM {table} ORDER BY id + 0"""
# Incompressible, so that PostgreSQL stores it out of line and omits it from updates.
LARGE_TEXT = "(SELECT string_agg(md5(random()::text), '') FROM generate_series(1, 300))"
HTTP = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def find_free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, description, timeout_seconds=120):
    deadline = time.monotonic() + timeout_seconds
    while not condition():
        assert time.monotonic() < deadline, f"timed out after {timeout_seconds} s: {description}"
        time.sleep(0.2)


class Process:
    """A child process that can be killed and started again."""

    def __init__(self, command, log_file, **options):
        self.command, self.log_file, self.options = list(map(str, command)), log_file, options
        self.start()

    def start(self):
        with open(self.log_file, "ab") as log:
            self.child = subprocess.Popen(self.command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **self.options)

    def kill(self):
        self.child.kill()
        self.child.wait()


class Proof:
    def __init__(self, classpath, seed):
        self.classpath, self.random = classpath, random.Random(seed)
        self.directory = Path(tempfile.mkdtemp(prefix="freshet-debezium-"))
        self.postgres_port, self.http_port, self.kafka_port = (find_free_port() for _ in range(3))
        self.postgres = self.freshet = None
        self.relays = []

    def start_postgres(self):
        binaries = Path(max(glob.glob("/usr/lib/postgresql/*/bin/initdb"), default=shutil.which("initdb"))).parent
        data = self.directory / "postgres"
        data.mkdir()
        options = {"cwd": data}
        if os.getuid() == 0:  # PostgreSQL does not run as root.
            self.directory.chmod(0o755)
            shutil.chown(data, "nobody")
            options["user"] = "nobody"
        subprocess.run([binaries / "initdb", "-A", "trust", "-U", "freshet", "-E", "UTF8", "--no-sync", data],
                       check=True, stdout=subprocess.DEVNULL, **options)
        self.postgres = Process([binaries / "postgres", "-D", data, "-h", "127.0.0.1", "-p", self.postgres_port, "-k", "",
                                 "-c", "wal_level=logical", "-c", "fsync=off"], self.directory / "postgres.log", **options)
        wait_until(lambda: self.run_psql("SELECT 1", check=False), "PostgreSQL is ready")
        self.run_psql("""CREATE TABLE orders (id int PRIMARY KEY, total numeric(10,2), placed_at timestamp NOT NULL,
                         due date, status text, note text); CREATE PUBLICATION orders FOR TABLE orders;""")

    def run_psql(self, sql, check=True):
        result = subprocess.run(["psql", "-XAtq", "-v", "ON_ERROR_STOP=1", "-h", "127.0.0.1", "-p", str(self.postgres_port),
                                 "-U", "freshet", "postgres"], input=sql, text=True, capture_output=True)
        assert result.returncode == 0 or not check, result.stderr
        return [line.split("|") for line in result.stdout.splitlines()]

    def start_freshet(self):
        tables = self.directory / "warehouse/tables"
        tables.mkdir(parents=True)
        for name in COPIES:
            (tables / f"{name}.yaml").write_text(DEFINITION.format(name=name))
        self.freshet = Process(["./freshet", "serve", tables.parent, "--port", self.http_port, "--kafka-port", self.kafka_port],
                               self.directory / "freshet.log")
        self.wait_for_sync(timeout_seconds=900)  # The first start may build.

    def post_json(self, path, body):
        request = urllib.request.Request(f"http://127.0.0.1:{self.http_port}{path}", json.dumps(body).encode(),
                                         {"Content-Type": "application/json"})
        return json.load(HTTP.open(request, timeout=120))

    def wait_for_sync(self, timeout_seconds=120):
        def is_synced():
            try:
                return self.post_json("/v1/sync", {})
            except OSError:
                return False
        wait_until(is_synced, "Freshet is synced", timeout_seconds)

    def start_relay(self, name, has_schemas):
        properties = {
            "name": name, "topic.prefix": name, "slot.name": name, "plugin.name": "pgoutput", "publication.name": "orders",
            "connector.class": "io.debezium.connector.postgresql.PostgresConnector", "skipped.operations": "none",
            "database.hostname": "127.0.0.1", "database.port": self.postgres_port, "database.user": "freshet",
            "database.password": "unused", "database.dbname": "postgres", "converter.schemas.enable": has_schemas,
            "offset.storage.file.filename": self.directory / f"{name}.offsets", "offset.flush.interval.ms": 2000,
            "poll.interval.ms": 50}
        file = self.directory / f"{name}.properties"
        file.write_text("".join(f"{key}={value}\n" for key, value in properties.items()))
        self.relays.append(Process(["java", "-Xmx300m", "-XX:TieredStopAtLevel=1", "-cp", self.classpath,
                                    "e2e/debezium/DebeziumRelay.java", file, f"127.0.0.1:{self.kafka_port}"],
                                   self.directory / f"{name}.log"))

    def generate_write(self):
        key, other_key = self.random.randrange(80), self.random.randrange(80)
        total = f"{self.random.randrange(-5000, 10 ** 9) / 100:.2f}"
        placed_at = f"timestamp '2025-01-01' + interval '{self.random.randrange(10 ** 12)} microseconds'"
        status = self.random.choice(["'new'", "'payé'", "NULL"])
        note = self.random.choice([LARGE_TEXT, LARGE_TEXT, "'short'", "NULL"])
        return self.random.choice(3 * [
            f"INSERT INTO orders VALUES ({key}, {total}, {placed_at}, date '1969-12-01' + {other_key}, {status}, {note}) ON CONFLICT DO NOTHING;",
            f"UPDATE orders SET total = {total}, status = {status} WHERE id = {key};"] + [
            f"UPDATE orders SET placed_at = {placed_at} WHERE id = {key};",
            f"UPDATE orders SET note = {note} WHERE id = {key};",
            f"UPDATE orders SET id = {other_key} WHERE id = {key} AND NOT EXISTS (SELECT 1 FROM orders WHERE id = {other_key});",
            f"DELETE FROM orders WHERE id = {key};",
            f"BEGIN; DELETE FROM orders WHERE id < {key}; ROLLBACK;"])

    def write_rows(self):
        self.run_psql("\n".join(self.generate_write() for _ in range(WRITES_PER_ROUND)))

    def compare_copies(self):
        expected = self.run_psql(COMPARISON_SQL.format(table="orders"))
        assert expected, "PostgreSQL's table is empty, so the comparison would prove nothing"
        for name in COPIES:
            def read_copy():
                self.wait_for_sync()
                return self.post_json("/v1/query", {"sql": COMPARISON_SQL.format(table=name)})["rows"]
            try:
                wait_until(lambda: read_copy() == expected, f"{name} equals PostgreSQL's table", 90)
            except AssertionError:
                actual = read_copy()
                print("missing:", [row for row in expected if row not in actual][:5])
                print("surplus:", [row for row in actual if row not in expected][:5])
                raise
        rejects = self.post_json("/v1/query", {"sql": "FROM system.rejects LIMIT 3"})["rows"]
        assert not rejects, rejects
        return len(expected)

    def run(self):
        self.start_postgres()
        self.start_freshet()
        self.write_rows()
        for name, has_schemas in COPIES.items():
            self.start_relay(name, has_schemas)
        print(f"snapshot: {self.compare_copies()} rows are equal", flush=True)
        for round_index in range(ROUND_COUNT):
            if round_index == 2:
                self.run_psql("TRUNCATE orders")
            self.write_rows()
            time.sleep(self.random.random() / 2)
            victim = [self.freshet, *self.relays][round_index % 3]
            victim.kill()
            self.write_rows()
            victim.start()
            if round_index % 3 == 2 or round_index == ROUND_COUNT - 1:
                print(f"round {round_index + 1}: {self.compare_copies()} rows are equal", flush=True)

    def close(self):
        for process in [*self.relays, self.freshet]:
            if process:
                process.kill()
        if self.postgres:
            self.postgres.child.send_signal(signal.SIGQUIT)  # This also ends its backends.
            self.postgres.child.wait()


def main(classpath, seed="1"):
    proof = Proof(classpath, int(seed))
    try:
        proof.run()
    except BaseException:
        print(f"The logs are in {proof.directory}")
        raise
    finally:
        proof.close()
    shutil.rmtree(proof.directory)
    print("Freshet's tables equal PostgreSQL's.")


if __name__ == "__main__":
    main(*sys.argv[1:])
