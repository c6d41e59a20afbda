package dev.freshet.quality.engine;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.base.Suppliers;
import dev.freshet.analyzer.validation.SqlValidator;
import dev.freshet.checks.compiler.CheckCompiler;
import dev.freshet.checks.compiler.CompiledCheck;
import dev.freshet.engine.SqlEngine;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.definition.Check;
import dev.freshet.model.schema.Schema;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The quality service's SQL engine, opened on first use. Thread-safe. */
public final class QualityEngine implements AutoCloseable {
    private static final int MAX_CACHE_ENTRIES = 2_000;

    private record CompilationKey(String table, Check check, Map<String, Schema> schemas) {}

    private final Supplier<SqlEngine> engineFactory;
    private final Duration timeout;
    private final Set<SqlSession> activeSessions = ConcurrentHashMap.newKeySet();
    private final Cache<CompilationKey, CompiledCheck> compiledChecks =
            Caffeine.newBuilder().maximumSize(MAX_CACHE_ENTRIES).build();
    private final Supplier<CheckCompiler> compiler =
            Suppliers.memoize(() -> new CheckCompiler(new SqlValidator(getEngine())));
    private @Nullable SqlEngine engine;

    public QualityEngine(Supplier<SqlEngine> engineFactory, Duration timeout) {
        this.engineFactory = engineFactory;
        this.timeout = timeout;
    }

    /** Runs {@code work} in a new session. Throws {@code query_timeout} after the configured timeout. */
    public <T> T runInSession(Function<SqlSession, T> work) {
        try (SqlSession session = getEngine().openSession()) {
            activeSessions.add(session);
            try {
                return session.runWithTimeout(
                        timeout, "The statement exceeded freshet.quality.timeout", () -> work.apply(session));
            } finally {
                activeSessions.remove(session);
            }
        }
    }

    /** See {@link CheckCompiler#compile}. */
    public CompiledCheck compile(SqlSession session, CheckedTable checked, Check check) {
        Map<String, Schema> schemas = new HashMap<>(Map.of(checked.table().name(), checked.getSchema()));
        checked.findReferenced(check)
                .ifPresent(other -> schemas.put(other.table().name(), other.getSchema()));
        CompilationKey key = new CompilationKey(checked.table().name(), check, schemas);
        return compiledChecks.get(key, absent -> compiler.get().compile(session, key.table(), check, schemas));
    }

    @Override
    public synchronized void close() {
        activeSessions.forEach(SqlSession::cancel);
        if (engine != null) {
            engine.close();
        }
    }

    private synchronized SqlEngine getEngine() {
        if (engine == null) {
            engine = engineFactory.get();
        }
        return engine;
    }
}
