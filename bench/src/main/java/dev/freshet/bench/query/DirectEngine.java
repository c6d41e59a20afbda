package dev.freshet.bench.query;

import dev.freshet.engine.Sql;
import dev.freshet.testkit.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Stream;

/** DuckDB in this process, with a view on each table of an idle server: the same objects, and nothing in between. */
final class DirectEngine implements AutoCloseable {
    private final Connection connection;

    DirectEngine(Server server, String... tables) throws SQLException, IOException {
        Properties streaming = new Properties();
        streaming.setProperty("jdbc_stream_results", "true");
        connection = DriverManager.getConnection("jdbc:duckdb:", streaming);
        for (String table : tables) {
            Set<String> ids = Set.copyOf(server.api()
                    .get("/v1/tables/" + table + "/partitions")
                    .requireSuccess()
                    .json()
                    .get("objects")
                    .findValuesAsText("id"));
            String columns = Sql.join(
                    server.getTableStatus(table).get("columns").findValuesAsText("name"), Sql::quoteIdentifier);
            try (Stream<Path> stored = Files.walk(server.getLandingDirectory().resolve(".freshet/store/tables"));
                    Statement statement = connection.createStatement()) {
                List<Path> files = stored.filter(
                                file -> ids.contains(file.getFileName().toString()))
                        .toList();
                statement.execute("CREATE VIEW " + Sql.quoteIdentifier(table) + " AS SELECT " + columns
                        + " FROM read_parquet(" + Sql.formatFileList(files) + ")");
            }
        }
    }

    /** Runs a query and reads each of its values from the driver. Returns the row count. */
    long read(String sql) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            int columns = result.getMetaData().getColumnCount();
            long rows = 0;
            for (; result.next(); rows++) {
                for (int column = 1; column <= columns; column++) {
                    result.getObject(column);
                }
            }
            return rows;
        }
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
