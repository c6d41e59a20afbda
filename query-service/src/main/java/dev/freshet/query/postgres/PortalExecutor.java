package dev.freshet.query.postgres;

import dev.freshet.query.postgres.PostgresStatement.CommandKind;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.Set;

/** Describes and executes the portals of one session. Not thread-safe. */
final class PortalExecutor {
    private static final Set<CommandKind> ALLOWED_AFTER_FAILURE =
            Set.of(CommandKind.COMMIT, CommandKind.ROLLBACK, CommandKind.ROLLBACK_TO);

    private final SessionState state;
    private final SessionObjects objects;
    private final SessionQueries queries;
    private final BackendWriter out;

    PortalExecutor(SessionState state, SessionObjects objects, SessionQueries queries, BackendWriter out) {
        this.state = state;
        this.objects = objects;
        this.queries = queries;
        this.out = out;
    }

    /** In a failed transaction, only a statement that ends the failure may run. */
    void requireRunnable(PostgresStatement statement) {
        if (state.hasFailed()
                && !(statement instanceof PostgresStatement.SessionCommand command
                        && ALLOWED_AFTER_FAILURE.contains(command.kind()))) {
            throw new PostgresException(
                    PostgresException.FAILED_TRANSACTION,
                    "The transaction has failed; statements are ignored until ROLLBACK.");
        }
    }

    /** Returns the encoded RowDescription, or empty if the portal returns no rows. */
    Optional<byte[]> describe(Portal portal) {
        PostgresStatement statement = portal.getStatement();
        requireRunnable(statement);
        if (statement instanceof PostgresStatement.FetchStatement fetch && !fetch.isMove()) {
            return Optional.of(openRows(objects.getPortal(fetch.cursor())).getHeader());
        }
        boolean returnsRows = statement instanceof PostgresStatement.SelectStatement
                || statement instanceof PostgresStatement.ShowStatement;
        return returnsRows ? Optional.of(openRows(portal).getHeader()) : Optional.empty();
    }

    /** Sends the rows, and then CommandComplete, or PortalSuspended after {@code maxRowCount} rows of a query. */
    void execute(Portal portal, long maxRowCount) {
        PostgresStatement statement = portal.getStatement();
        requireRunnable(statement);
        if (statement instanceof PostgresStatement.EmptyStatement) {
            out.writeEmpty('I');
        } else if (statement instanceof PostgresStatement.SessionCommand command) {
            complete(executeCommand(command));
        } else if (statement instanceof PostgresStatement.SetStatement set) {
            state.set(set);
            complete(set.tag());
        } else if (statement instanceof PostgresStatement.DeclareStatement declare) {
            declareCursor(declare, portal.toCursor(declare));
        } else if (statement instanceof PostgresStatement.FetchStatement fetch) {
            fetchRows(fetch, portal.getFormats());
        } else if (statement instanceof PostgresStatement.CopyStatement copy) {
            copyOut(copy, openRows(portal));
        } else {
            long rowCount = openRows(portal).copyMessages(maxRowCount, out::write);
            if (rowCount == maxRowCount) {
                out.writeEmpty('s');
            } else {
                complete(statement instanceof PostgresStatement.ShowStatement ? "SHOW" : "SELECT " + rowCount);
            }
        }
    }

    private String executeCommand(PostgresStatement.SessionCommand command) {
        String name = command.name().orElse("all");
        String tag = command.kind() == CommandKind.COMMIT && state.hasFailed() ? "ROLLBACK" : command.tag();
        switch (command.kind()) {
            case BEGIN -> state.begin();
            case COMMIT, ROLLBACK -> {
                state.end(tag.equals("COMMIT"));
                objects.closePortals(portal -> !portal.isHeld());
            }
            case SAVEPOINT -> state.addSavepoint(name);
            case RELEASE -> state.releaseSavepoint(name);
            case ROLLBACK_TO -> state.rollBackToSavepoint(name);
            case CLOSE ->
                command.name().ifPresentOrElse(objects::closePortal, () -> objects.closePortals(portal -> true));
            case DEALLOCATE -> command.name().ifPresentOrElse(objects::closeStatement, objects::closeAllStatements);
            case RESET_ALL -> state.resetSettings();
            case DISCARD_ALL -> {
                objects.closePortals(portal -> true);
                objects.closeAllStatements();
                state.resetSettings();
            }
            case NO_EFFECT -> {}
        }
        return tag;
    }

    private void declareCursor(PostgresStatement.DeclareStatement declare, Portal cursor) {
        if (!declare.isHeld()) {
            state.requireTransaction("DECLARE without WITH HOLD");
        }
        objects.addPortal(declare.name(), cursor);
        try {
            openRows(cursor);
        } catch (RuntimeException e) {
            objects.closePortal(declare.name());
            throw e;
        }
        complete("DECLARE CURSOR");
    }

    private void fetchRows(PostgresStatement.FetchStatement fetch, FormatCodes formats) {
        Portal cursor = objects.getPortal(fetch.cursor());
        if (!fetch.isMove()
                && formats.codes().contains(1)
                && !cursor.getFormats().codes().contains(1)) {
            throw new PostgresException(
                    PostgresException.FEATURE_NOT_SUPPORTED,
                    "Fetching in the binary format needs DECLARE " + fetch.cursor() + " BINARY CURSOR.");
        }
        long rowCount = openRows(cursor).copyMessages(fetch.rowCount(), fetch.isMove() ? skipped -> {} : out::write);
        complete((fetch.isMove() ? "MOVE " : "FETCH ") + rowCount);
    }

    private void copyOut(PostgresStatement.CopyStatement copy, RowStream data) {
        out.write(ByteBuffer.wrap(data.getHeader()));
        long messageCount = data.copyMessages(Long.MAX_VALUE, out::write);
        out.writeEmpty('c');
        complete("COPY " + (messageCount - copy.options().countFramingMessages()));
    }

    private RowStream openRows(Portal portal) {
        return portal.openRows(queries, state.getSettings());
    }

    private void complete(String tag) {
        out.write(new MessageBuffer().begin('C').putString(tag).end());
    }
}
