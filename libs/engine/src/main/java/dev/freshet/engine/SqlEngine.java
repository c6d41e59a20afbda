package dev.freshet.engine;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;

/**
 * One instance of the SQL engine, DuckDB. It holds no data and no credentials, loads no extension, can access no file
 * outside its allowed directories, and its settings are locked. An instance that a fatal error has invalidated is
 * replaced for the next session. Thread-safe.
 */
public final class SqlEngine implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(SqlEngine.class.getName());

    /**
     * The resources that an engine may use.
     *
     * @param allowedDirectories the only directories that it reads or writes
     * @param spillDirectory receives what does not fit in memory, up to {@code maxSpillBytes} and half of the free space of its disk
     */
    public record ResourceLimits(
            List<Path> allowedDirectories, Path spillDirectory, long memoryBytes, int threadCount, long maxSpillBytes) {
        public ResourceLimits(List<Path> directories, Path spillPath, long maxMemoryBytes, int maxThreads) {
            this(directories, spillPath, maxMemoryBytes, maxThreads, Long.MAX_VALUE);
        }
    }

    private final ResourceLimits limits;
    private final AtomicBoolean mayBeInvalid = new AtomicBoolean();
    private DuckDBConnection rootConnection;

    public SqlEngine(ResourceLimits limits) {
        this.limits = limits;
        this.rootConnection = openDatabase(limits);
    }

    /** Opens a connection, for one thread at a time. Opening one is cheap. */
    public synchronized SqlSession openSession() {
        try {
            if (mayBeInvalid.get()) {
                replaceIfInvalid();
            }
            return new SqlSession(rootConnection.duplicate(), () -> mayBeInvalid.set(true));
        } catch (SQLException e) {
            throw EngineErrors.translate(e);
        }
    }

    @Override
    public synchronized void close() {
        mayBeInvalid.set(false);
        try {
            rootConnection.close();
        } catch (SQLException e) {
            throw EngineErrors.translate(e);
        }
    }

    private void replaceIfInvalid() throws SQLException {
        try (Statement probe = rootConnection.createStatement()) {
            probe.execute("SELECT 1");
        } catch (SQLException e) {
            LOG.log(System.Logger.Level.ERROR, "The SQL engine is replaced after a fatal error", e);
            rootConnection.close();
            rootConnection = openDatabase(limits);
        }
        mayBeInvalid.set(false);
    }

    private DuckDBConnection openDatabase(ResourceLimits limits) {
        Properties properties = new Properties();
        properties.setProperty(DuckDBDriver.JDBC_STREAM_RESULTS, "true");
        properties.setProperty("autoload_known_extensions", "false");
        properties.setProperty("autoinstall_known_extensions", "false");
        properties.setProperty("threads", Integer.toString(limits.threadCount()));
        // With these threads, a COPY that fails or is cancelled can deadlock as it aborts its writes.
        properties.setProperty("async_threads", "0");
        properties.setProperty("memory_limit", limits.memoryBytes() + "B");
        properties.setProperty(
                "temp_directory", limits.spillDirectory().toAbsolutePath().toString());
        properties.setProperty(
                "max_temp_directory_size",
                Math.min(limits.maxSpillBytes(), getFreeBytes(limits.spillDirectory()) / 2) + "B");
        try {
            DuckDBConnection connection = (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", properties);
            StreamedScanFunction.register(connection, this::openSession);
            try (SqlSession session = new SqlSession(connection.duplicate(), () -> {})) {
                session.execute("SET GLOBAL TimeZone = 'UTC'");
                session.execute("SET GLOBAL errors_as_json = true");
                // The operating system caches these files already.
                session.execute("SET GLOBAL enable_external_file_cache = false");
                session.execute(
                        "SET allowed_directories = " + Sql.formatAllowedDirectories(limits.allowedDirectories()));
                session.execute("SET enable_external_access = false");
                // A query worker sets these for each query. Users' SQL cannot, because it is a single SELECT.
                session.execute("SET allowed_configs = ['TimeZone', 'memory_limit']");
                session.execute("SET lock_configuration = true");
            }
            return connection;
        } catch (SQLException e) {
            throw EngineErrors.translate(e);
        }
    }

    /** Measures the nearest existing ancestor, because the engine creates the spill directory only when it spills. */
    private static long getFreeBytes(Path directory) {
        return Stream.iterate(directory.toAbsolutePath(), Objects::nonNull, Path::getParent)
                .filter(Files::exists)
                .findFirst()
                .orElseThrow()
                .toFile()
                .getUsableSpace();
    }
}
