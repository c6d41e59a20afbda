package dev.freshet.query.postgres;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** A session's prepared statements and portals, by name. As in PostgreSQL, a cursor is a portal. Not thread-safe. */
final class SessionObjects {
    private static final int MAX_STATEMENTS = 1000;
    private static final int MAX_TOTAL_SQL_LENGTH = 8 << 20;
    private static final int MAX_PORTALS = 32;

    private final Map<String, ParsedStatement> statements = new HashMap<>();
    private final Map<String, Portal> portals = new HashMap<>();

    /** The unnamed statement is replaced; any other name must be new. */
    void addStatement(String name, ParsedStatement statement) {
        if (name.isEmpty()) {
            statements.remove(name);
        }
        if (statements.containsKey(name)) {
            throw new PostgresException(
                    PostgresException.DUPLICATE_STATEMENT, "The prepared statement '" + name + "' already exists.");
        }
        if (statements.size() >= MAX_STATEMENTS
                || statements.values().stream()
                                .mapToInt(ParsedStatement::getSqlLength)
                                .sum()
                        > MAX_TOTAL_SQL_LENGTH) {
            throw new PostgresException(
                    PostgresException.LIMIT_EXCEEDED,
                    "A session may have " + MAX_STATEMENTS + " prepared statements with " + MAX_TOTAL_SQL_LENGTH
                            + " characters in total.");
        }
        statements.put(name, statement);
    }

    ParsedStatement getStatement(String name) {
        return Optional.ofNullable(statements.get(name))
                .orElseThrow(() -> new PostgresException(
                        PostgresException.INVALID_STATEMENT_NAME, "There is no prepared statement '" + name + "'."));
    }

    void closeStatement(String name) {
        statements.remove(name);
    }

    void closeAllStatements() {
        statements.clear();
    }

    void addPortal(String name, Portal portal) {
        if (name.isEmpty()) {
            closePortal(name);
        }
        if (portals.containsKey(name)) {
            throw new PostgresException(
                    PostgresException.DUPLICATE_CURSOR, "The portal or cursor '" + name + "' already exists.");
        }
        if (portals.size() >= MAX_PORTALS) {
            throw new PostgresException(
                    PostgresException.LIMIT_EXCEEDED,
                    "A session may have " + MAX_PORTALS + " open portals and cursors.");
        }
        portals.put(name, portal);
    }

    Portal getPortal(String name) {
        return Optional.ofNullable(portals.get(name))
                .orElseThrow(() -> new PostgresException(
                        PostgresException.INVALID_CURSOR_NAME, "There is no portal or cursor '" + name + "'."));
    }

    void closePortal(String name) {
        Optional.ofNullable(portals.remove(name)).ifPresent(Portal::close);
    }

    void closePortals(Predicate<Portal> filter) {
        portals.values().stream().filter(filter).forEach(Portal::close);
        portals.values().removeIf(filter);
    }
}
