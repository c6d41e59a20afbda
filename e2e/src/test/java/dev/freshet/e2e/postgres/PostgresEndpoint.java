package dev.freshet.e2e.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** A PostgreSQL port on loopback, and the ways in which tests call it. */
record PostgresEndpoint(int port, String database, String password) {
    PostgresEndpoint withPassword(String other) {
        return new PostgresEndpoint(port, database, other);
    }

    /** {@code options} are pgJDBC properties of the form {@code name=value}. */
    Connection connect(String... options) throws SQLException {
        return DriverManager.getConnection(
                "jdbc:postgresql://127.0.0.1:" + port + "/" + database + "?" + String.join("&", options),
                "analyst",
                password);
    }

    /** Runs a client with libpq's variables set, and returns its output. Fails if the client does. */
    String runClient(String... command) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment()
                .putAll(Map.of(
                        "PGHOST",
                        "127.0.0.1",
                        "PGPORT",
                        Integer.toString(port),
                        "PGDATABASE",
                        database,
                        "PGUSER",
                        "analyst",
                        "PGPASSWORD",
                        password));
        Process client = builder.start();
        String output = new String(client.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(client.waitFor()).as(output).isZero();
        return output;
    }

    /** Runs a statement, and returns each row as its values joined by {@code |}. */
    static List<String> query(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            return statement.execute(sql) ? readRows(statement.getResultSet()) : List.of();
        }
    }

    /** Reads the named columns, or all if none is named. */
    static List<String> readRows(ResultSet result, String... columns) throws SQLException {
        List<String> rows = new ArrayList<>();
        while (result.next()) {
            StringJoiner row = new StringJoiner("|");
            for (int i = 0; i < (columns.length == 0 ? result.getMetaData().getColumnCount() : columns.length); i++) {
                row.add(columns.length == 0 ? result.getString(i + 1) : result.getString(columns[i]));
            }
            rows.add(row.toString());
        }
        return rows;
    }

    static void assertSqlState(String expected, org.assertj.core.api.ThrowableAssert.ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        SQLException.class,
                        e -> assertThat(e.getSQLState()).as(e.getMessage()).isEqualTo(expected));
    }
}
