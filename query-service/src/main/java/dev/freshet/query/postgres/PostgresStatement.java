package dev.freshet.query.postgres;

import java.util.Optional;

/** One statement from a client. All but the text of a query is interpreted by the session, not the engine. */
sealed interface PostgresStatement {
    record EmptyStatement() implements PostgresStatement {}

    record SelectStatement(String sql) implements PostgresStatement {}

    record CopyStatement(String sql, CopyEncoder.CopyOptions options) implements PostgresStatement {}

    record ShowStatement(String name) implements PostgresStatement {}

    /** An empty {@code value} restores the default. */
    record SetStatement(String name, Optional<String> value, boolean isLocal, String tag)
            implements PostgresStatement {}

    record DeclareStatement(String name, String sql, boolean isBinary, boolean isHeld) implements PostgresStatement {}

    record FetchStatement(String cursor, long rowCount, boolean isMove) implements PostgresStatement {}

    /** {@code name} is that of a savepoint, cursor or prepared statement; empty means all of them. */
    record SessionCommand(CommandKind kind, Optional<String> name, String tag) implements PostgresStatement {}

    enum CommandKind {
        BEGIN,
        COMMIT,
        ROLLBACK,
        SAVEPOINT,
        RELEASE,
        ROLLBACK_TO,
        CLOSE,
        DEALLOCATE,
        RESET_ALL,
        DISCARD_ALL,
        NO_EFFECT
    }
}
