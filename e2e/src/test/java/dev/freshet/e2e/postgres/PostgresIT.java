package dev.freshet.e2e.postgres;

import static dev.freshet.e2e.postgres.PostgresEndpoint.assertSqlState;
import static dev.freshet.e2e.postgres.PostgresEndpoint.query;
import static dev.freshet.e2e.postgres.PostgresEndpoint.readRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.testkit.ApiClient;
import dev.freshet.testkit.Ports;
import dev.freshet.testkit.Server;
import dev.freshet.testkit.Tools;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.postgresql.PGConnection;

/** Real clients against the PostgreSQL port of one server, with tokens, groups and TLS. */
@Timeout(value = 3, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PostgresIT {
    private static final String ADMIN_TOKEN = "admin-0123456789abcdef";
    private static final String MEMBER_TOKEN = "member-0123456789abcdef";
    private static final String POLLS = """
        files: polls/*.csv
        columns: {polled_at: timestamp, router: text, octets: bigint}
        time: polled_at
        lateness: 1h
        settle: 0s
        description: Router polls
        """;

    /** Expressions that mean the same in both dialects. */
    private static final List<String> VALUES = List.of(
            "true",
            "(-32768)::int2",
            "7::int4",
            "9223372036854775807::int8",
            "1.5::float4",
            "1234567::float4",
            "0.1::float8",
            "1e15::float8",
            "123456789012345::float8",
            "0.00001::float8",
            "0.0001::float8",
            "'-Infinity'::float8",
            "-12345.67800::numeric(20,5)",
            "0::numeric(5,2)",
            "0.0001::numeric(9,8)",
            "100000000::numeric(38,0)",
            "E'a\\tb,\"c\"\\\\é\\n'::text",
            "''::text",
            "NULL::int4",
            "'ab'::bytea",
            "'2024-02-29'::date",
            "'infinity'::date",
            "'0001-01-01'::date - 400",
            "'01:02:03.5'::time",
            "'01:02:03+05:30'::timetz",
            "'2024-01-01 10:00:00.00012'::timestamp",
            "'1969-12-31 23:59:59.9'::timestamp",
            "'-infinity'::timestamp",
            "'2024-07-01 10:00:00+00'::timestamptz",
            "('2024-07-01 23:00:00+00'::timestamptz)::date",
            "'14 months 3 days 25:00:00.25'::interval",
            "'-1 day 1 hour'::interval",
            "'0 seconds'::interval",
            "'-1 month -2 seconds'::interval",
            "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid",
            "'{\"a\": [1]}'::json",
            "'{1,NULL,3}'::int4[]",
            "'{\"a b\",\"\",\"null\",c}'::text[]",
            "'{}'::int8[]",
            "ARRAY['2024-01-01 10:00:00'::timestamp]",
            "to_char('2024-03-05 14:07:09.123'::timestamp, 'YYYY-MM-DD\"T\"HH24:MI:SS.MS Mon FMMonth DY Day FMDD HH12 am Q IW D DDD')",
            "date_bin('7 minutes', '2024-03-05 14:07:09'::timestamp, '2001-01-01'::timestamp)",
            "quote_ident('A b') || quote_ident('a') || quote_ident('select')",
            "2 = ANY('{1,2}')",
            "format('%I=%L %s%%', 'A b', 'it''s', 5)");

    @TempDir
    static Path certificates;

    private static Server server;
    private static PostgresEndpoint admin;
    private static PostgresEndpoint member;

    @BeforeAll
    static void start() throws Exception {
        admin = new PostgresEndpoint(Ports.allocatePort(), "freshet", ADMIN_TOKEN);
        member = admin.withPassword(MEMBER_TOKEN);
        admin.runClient(
                Tools.require("openssl").toString(),
                "req",
                "-x509",
                "-newkey",
                "rsa:2048",
                "-nodes",
                "-subj",
                "/CN=localhost",
                "-addext",
                "subjectAltName=IP:127.0.0.1",
                "-keyout",
                certificates + "/key.pem",
                "-out",
                certificates + "/cert.pem");
        server = new Server()
                .define("polls", POLLS + "grants: {noc: \"router = 'r1'\", other: true}")
                .define("billing", "sql: SELECT router, sum(octets) AS octets FROM polls GROUP BY 1")
                .define("notes", "{files: 'notes/*.csv', columns: {note: text}, settle: 0s, grants: {noc: true}}")
                .define(
                        "totals",
                        "{view: 'SELECT sum(octets) AS octets FROM polls', columns: {octets: {description: All octets}}}")
                .define("invoices", "view: FROM billing")
                .withArguments("--pg-port", Integer.toString(admin.port()))
                .withEnvironment(Map.of(
                        "FRESHET_TOKENS_ADMIN",
                        ADMIN_TOKEN,
                        "FRESHET_GROUPS_NOC_TOKENS",
                        MEMBER_TOKEN,
                        "FRESHET_POSTGRES_TLS_CERTIFICATE",
                        certificates + "/cert.pem",
                        "FRESHET_POSTGRES_TLS_KEY",
                        certificates + "/key.pem"));
        server.land(
                "polls/a.csv",
                "polled_at,router,octets\n2024-01-01T00:00:00Z,r1,5\n2024-01-01T00:00:00Z,secret,7\n2024-01-01T05:00:00Z,r1,1\n");
        server.start();
        sync();
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void encodesValuesAsPostgresDoes() throws Exception {
        Tools.require("psql");
        try (ReferencePostgres reference = new ReferencePostgres();
                Connection expected = reference.getEndpoint().connect();
                Connection actual = admin.connect()) {
            for (Connection connection : List.of(expected, actual)) {
                query(connection, "SET TIME ZONE 'Asia/Kolkata'");
            }
            String select = "SELECT " + String.join(", ", VALUES);
            assertThat(query(actual, select)).isEqualTo(query(expected, select));
            assertThat(listTypes(actual, select)).isEqualTo(listTypes(expected, select));
            for (String format : List.of("text", "csv", "binary")) {
                String copy = "COPY (" + select + ") TO STDOUT (FORMAT " + format + ")";
                assertThat(copyOut(actual, copy)).as(format).isEqualTo(copyOut(expected, copy));
            }
        }
    }

    @Test
    void servesPsqlCommands() throws Exception {
        String output = admin.runClient(
                Tools.require("psql").toString(),
                "-XAt",
                "-v",
                "ON_ERROR_STOP=1",
                "-c",
                "\\dt+",
                "-c",
                "\\d+ billing",
                "-c",
                "\\d polls",
                "-c",
                "\\d+ totals",
                "-c",
                "\\dn",
                "-c",
                "\\l",
                "-c",
                "\\copy (FROM billing ORDER BY 1) TO STDOUT CSV HEADER",
                "-c",
                "SHOW TABLES; SHOW timezone");

        assertThat(output)
                .contains(
                        "public|polls|table|",
                        "Router polls",
                        "All octets",
                        "octets|numeric|",
                        "polled_at|timestamp without time zone|",
                        "system|freshet",
                        "freshet|freshet|UTF8",
                        "router,octets\nr1,6\nsecret,7\n",
                        "billing\ninvoices\nnotes\npolls\ntotals\nUTC\n");
    }

    @Test
    void servesPythonDrivers() throws Exception {
        Tools.require("psql");
        assertThat(admin.runClient(
                        "/usr/bin/python3",
                        Path.of(PostgresIT.class.getResource("drivers.py").toURI())
                                .toString()))
                .contains("4 drivers passed");
    }

    @Test
    void describesTablesToJdbcOverVerifiedTls() throws SQLException {
        try (Connection connection =
                admin.connect("sslmode=verify-full", "sslrootcert=" + certificates + "/cert.pem")) {
            assertThat(readRows(
                            connection.getMetaData().getTables(null, "public", "p%", new String[] {"TABLE"}),
                            "TABLE_NAME",
                            "REMARKS"))
                    .containsExactly("polls|Router polls");
            assertThat(readRows(
                            connection.getMetaData().getColumns(null, "public", "polls", "%"),
                            "COLUMN_NAME",
                            "TYPE_NAME"))
                    .containsExactly("polled_at|timestamp", "router|text", "octets|int8");
            assertThat(readRows(connection.getMetaData().getSchemas(), "TABLE_SCHEM"))
                    .contains("public", "system");
            assertThat(readRows(connection.getMetaData().getPrimaryKeys(null, "public", "polls")))
                    .isEmpty();
            assertThat(readRows(connection.getMetaData().getImportedKeys(null, "public", "polls")))
                    .isEmpty();
            assertThat(connection.getSchema()).isEqualTo("public");
        }
    }

    @Test
    void runsTheCatalogConstructsOfBiTools() throws SQLException {
        try (Connection connection = admin.connect()) {
            assertThat(query(connection, """
        SELECT trim(s[i]) FROM generate_series(array_lower(string_to_array(current_setting('search_path'), ','), 1),
            array_upper(string_to_array(current_setting('search_path'), ','), 1)) AS i,
          string_to_array(current_setting('search_path'), ',') s ORDER BY i
        """)).containsExactly("\"$user\"", "public");
            assertThat(query(connection, """
        SELECT col_description(CAST(CAST(format('%I.%I', table_schema, table_name) AS regclass) AS oid), ordinal_position)
        FROM information_schema.columns WHERE table_name = (parse_ident('public.totals'))[2]
        """)).containsExactly("All octets");
            assertThat(query(connection, "SELECT word FROM pg_catalog.pg_get_keywords()"))
                    .contains("select");
        }
    }

    @Test
    void bindsParametersBeforeAndAfterTheSwitchToBinary() throws SQLException {
        try (Connection connection = admin.connect("prepareThreshold=2");
                PreparedStatement statement = connection.prepareStatement(
                        "SELECT polled_at, octets + ?, ?::numeric(9,2) FROM polls WHERE polled_at = ? AND router = ANY(?)")) {
            Calendar berlin = Calendar.getInstance(TimeZone.getTimeZone("Europe/Berlin"));
            Timestamp fiveInBerlin = Timestamp.from(Instant.parse("2024-01-01T04:00:00Z"));
            for (int run = 0; run < 4; run++) {
                statement.setInt(1, run);
                statement.setBigDecimal(2, new BigDecimal("-1.25"));
                statement.setTimestamp(3, fiveInBerlin, berlin);
                statement.setArray(4, connection.createArrayOf("text", new String[] {"r1", "a,'b"}));
                assertThat(readRows(statement.executeQuery()))
                        .containsExactly("2024-01-01 05:00:00|" + (1 + run) + "|-1.25");
            }
        }
    }

    @Test
    void streamsAnUnboundedResultBesideOtherQueries() throws SQLException {
        try (Connection connection = admin.connect();
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            statement.setFetchSize(1000);
            ResultSet rows = statement.executeQuery("FROM range(1000000000000)");
            for (long expected = 0; expected < 20_000; expected++) {
                assertThat(rows.next() ? rows.getLong(1) : -1).isEqualTo(expected);
            }
            assertThat(query(connection, "SELECT count(*) FROM polls")).containsExactly("3");
        }
    }

    @Test
    void cancelsAQueryInsideOneFunction() throws SQLException {
        try (Connection connection = admin.connect();
                Statement statement = connection.createStatement()) {
            statement.setQueryTimeout(1);
            assertSqlState(
                    "57014", () -> statement.execute("SELECT levenshtein(repeat('a', 400000), repeat('b', 400000))"));
            assertThat(query(connection, "SELECT 1")).containsExactly("1");
        }
    }

    @Test
    void pinsEveryTableAtTheFirstQueryOfATransaction() throws SQLException {
        try (Connection connection = admin.connect()) {
            connection.setAutoCommit(false);
            query(connection, "SELECT 1");
            server.land("notes/a.csv", "note\nhello\n");
            sync();
            assertThat(query(connection, "FROM notes")).isEmpty();
            connection.commit();
            assertThat(query(connection, "FROM notes")).containsExactly("hello");
        }
    }

    @Test
    void appliesSessionSettingsAndRollsThemBack() throws SQLException {
        try (Connection connection = admin.connect()) {
            assertThat(query(connection, "BEGIN; SET freshet.edge = 'safe'; SELECT 1/0; ROLLBACK"))
                    .isEmpty();
            assertThat(query(connection, "SHOW freshet.edge")).containsExactly("leading");
            query(connection, "SET freshet.edge = safe");
            assertThat(query(connection, "SELECT count(*) FROM polls")).containsExactly("2");
            query(connection, "RESET ALL; SET TIME ZONE 'America/New_York'");
            assertThat(query(
                            connection,
                            "SELECT octets FROM polls WHERE polled_at = TIMESTAMPTZ '2024-01-01 10:00:00+00'"))
                    .containsExactly("1");
            query(connection, "SET freshet.as_of = '2001-01-01 00:00:00+00'");
            assertSqlState("72000", () -> query(connection, "FROM polls"));
        }
    }

    @Test
    void reportsSqlStates() throws SQLException {
        assertSqlState(
                "28P01", () -> admin.withPassword("a-token-that-is-wrong").connect());
        assertSqlState("3D000", () -> new PostgresEndpoint(admin.port(), "other", ADMIN_TOKEN).connect());
        try (Connection connection = admin.connect()) {
            Map.of(
                            "DELETE FROM polls",
                            "25006",
                            "WITH d AS (DELETE FROM polls RETURNING *) SELECT * FROM d",
                            "25006",
                            "FROM pols",
                            "42P01",
                            "SELECT missing FROM polls",
                            "42703",
                            "SELECT FROM WHERE",
                            "42601",
                            "SELECT router::int FROM polls",
                            "22P02",
                            "SET freshet.egde = safe",
                            "42704",
                            "SET freshet.edge = none",
                            "22023")
                    .forEach((sql, state) -> assertSqlState(state, () -> query(connection, sql)));
            assertSqlState("42P01", () -> query(connection, "BEGIN; FROM pols"));
            assertSqlState("25P02", () -> query(connection, "SELECT 1"));
        }
    }

    @Test
    void showsAMemberOnlyGrantedTablesAndRows() throws SQLException {
        try (Connection connection = member.connect()) {
            assertThat(query(connection, "SELECT sum(octets) FROM polls")).containsExactly("6");
            assertThat(query(connection, "FROM totals")).containsExactly("6");
            assertThat(query(connection, "SHOW TABLES")).containsExactly("notes", "polls", "totals");
            assertThat(query(connection, "SELECT DISTINCT table_name FROM system.columns ORDER BY 1"))
                    .containsExactly("notes", "polls", "totals");
            assertThat(query(connection, "SELECT name, rows, freshness, dependents FROM system.tables ORDER BY 1"))
                    .containsExactly("notes|null|null|null", "polls|null|null|null");
            assertThat(query(
                            connection,
                            "SELECT count(*) FROM polls WHERE CASE WHEN octets = 7 THEN error(router) ELSE true END"))
                    .containsExactly("2");
            assertThat(query(connection, "SELECT count(*) FROM polls WHERE substr(router, 2)::int = 1"))
                    .containsExactly("2");
            assertThatThrownBy(() -> query(connection, "FROM biling")).hasMessageNotContaining("billing");
            for (String table : List.of(
                    "billing",
                    "invoices",
                    "system.files",
                    "system.rejects",
                    "system.checks",
                    "system.updates",
                    "system.alerts")) {
                assertSqlState("42P01", () -> query(connection, "FROM " + table));
            }
            assertSqlState("42501", () -> query(connection, "EXPLAIN ANALYZE FROM polls"));
        }
    }

    @Test
    void appliesGrantsOverHttpAndClosesOtherEndpoints() {
        ApiClient api = server.api().withToken(MEMBER_TOKEN);

        JsonNode result = api.post("/v1/query", Map.of("sql", "SELECT sum(octets) FROM polls"))
                .requireSuccess()
                .json();
        assertThat(result.get("rows")).hasToString("[[6]]");
        assertThat(List.of(result.get("edge"), result.at("/stats/objectsTotal")))
                .allMatch(JsonNode::isNull);
        for (String path : List.of(
                "/v1/tables",
                "/v1/tables/polls/partitions",
                "/v1/events",
                "/v1/quality/results",
                "/v1/definitions",
                "/iceberg/v1/config",
                "/q/metrics")) {
            assertThat(api.get(path).status()).as(path).isEqualTo(403);
        }
    }

    @Test
    void recordsQueriesAndHidesThemFromOtherUsers() throws SQLException {
        String recorded =
                "SELECT protocol, state, rows_read FROM system.queries WHERE sql = 'SELECT max(octets) FROM polls'";
        try (Connection adminConnection = admin.connect();
                Connection memberConnection = member.connect()) {
            query(adminConnection, "SELECT max(octets) FROM polls");

            assertThat(query(adminConnection, recorded)).containsExactly("postgres|finished|3");
            assertThat(query(memberConnection, recorded)).isEmpty();
        }
    }

    private static void sync() {
        server.api().withToken(ADMIN_TOKEN).post("/v1/sync", "{}").requireSuccess();
    }

    private static String copyOut(Connection connection, String sql) throws SQLException, IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        assertThat(connection.unwrap(PGConnection.class).getCopyAPI().copyOut(sql, bytes))
                .isOne();
        return HexFormat.of().formatHex(bytes.toByteArray());
    }

    private static List<Integer> listTypes(Connection connection, String sql) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            java.sql.ResultSetMetaData columns = statement.getMetaData();
            List<Integer> types = new ArrayList<>();
            for (int i = 1; i <= columns.getColumnCount(); i++) {
                types.add(columns.getColumnType(i));
            }
            return types;
        }
    }
}
