"""Checks the Python drivers against the server that libpq's variables name. PostgresIT runs it."""
import asyncio
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from uuid import UUID

import asyncpg
import psycopg
import psycopg2
import sqlalchemy

VALUES = [True, 7, 2**62, 0.1, Decimal("-12345.678"), "é'", b"\x00\xff", date(2024, 2, 29), datetime(2024, 1, 1, 10, 0, 0, 5),
          datetime(2024, 1, 1, tzinfo=timezone.utc), timedelta(days=2, seconds=3), UUID(int=5), [1, None, 3]]


def assert_equal(actual, expected):
    assert actual == expected, f"{actual!r} != {expected!r}"


def check_psycopg2():
    with psycopg2.connect("") as connection, connection.cursor("named") as cursor:
        cursor.execute("SELECT polled_at, octets FROM polls WHERE router = %s ORDER BY 1", ["r1"])
        assert_equal(cursor.fetchmany(1), [(datetime(2024, 1, 1), 5)])
        assert_equal(cursor.fetchall(), [(datetime(2024, 1, 1, 5), 1)])


def check_psycopg():
    with psycopg.connect() as connection:
        for placeholder, binary in ("%t", False), ("%b", True):
            sql = "SELECT " + ", ".join([placeholder] * len(VALUES))
            assert_equal(list(connection.execute(sql, VALUES, binary=binary).fetchone()), VALUES)
        with connection.cursor("named") as cursor:
            assert_equal(cursor.execute("FROM range(%s)", [3]).fetchall(), [(0,), (1,), (2,)])


async def check_asyncpg():
    connection = await asyncpg.connect()
    row = await connection.fetchrow("SELECT octets + $1 AS n, 0.5::float8 * $2, polled_at FROM polls WHERE polled_at > $3",
                                    2, 1.5, datetime(2024, 1, 1, 1))
    assert_equal(tuple(row), (3, 0.75, datetime(2024, 1, 1, 5)))
    assert_equal(await connection.fetchval("SELECT sum(octets) FROM polls WHERE router = ANY($1)", ["r1"]), Decimal(6))
    assert_equal(await connection.fetchval("SELECT list(octets ORDER BY octets) FROM polls"), [1, 5, 7])
    async with connection.transaction():
        assert_equal([row[0] async for row in connection.cursor("FROM range(5)", prefetch=2)], list(range(5)))
    await connection.close()


def check_sqlalchemy():
    engine = sqlalchemy.create_engine("postgresql+psycopg2://")
    assert_equal(sorted(sqlalchemy.inspect(engine).get_table_names()), ["billing", "notes", "polls"])
    polls = sqlalchemy.Table("polls", sqlalchemy.MetaData(), autoload_with=engine)
    assert_equal([(column.name, str(column.type)) for column in polls.columns],
                 [("polled_at", "TIMESTAMP"), ("router", "TEXT"), ("octets", "BIGINT")])
    with engine.connect() as connection:
        assert_equal(connection.scalar(sqlalchemy.select(sqlalchemy.func.max(polls.c.octets))), 7)


check_psycopg2()
check_psycopg()
asyncio.run(check_asyncpg())
check_sqlalchemy()
print("4 drivers passed")
