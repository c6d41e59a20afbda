package dev.freshet.query.postgres;

import dev.freshet.query.dialect.PostgresColumnType;
import dev.freshet.query.execution.QueryService;
import dev.freshet.service.access.User;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Handles the simple and extended query messages of an authenticated connection. One thread at a time calls it. */
final class PostgresSession {
    private final SessionState state;
    private final SessionObjects objects = new SessionObjects();
    private final SessionQueries queries;
    private final PortalExecutor executor;
    private final BackendWriter out;
    private final Map<String, String> reportedSettings = new HashMap<>();

    /** After an error in an extended query, messages are discarded until Sync. */
    private boolean isDiscarding;

    PostgresSession(QueryService service, User user, SessionState state, BackendWriter out) {
        this.state = state;
        this.out = out;
        this.queries = new SessionQueries(service, user, state);
        this.executor = new PortalExecutor(state, objects, queries, out);
    }

    boolean isInTransaction() {
        return state.isInTransaction();
    }

    /** May be called from any thread. */
    void cancel(String reason) {
        queries.cancelActive(reason);
    }

    void close() {
        objects.closePortals(portal -> true);
    }

    /** Throws only if the connection must be closed. */
    void handle(FrontendMessage message) {
        if ("QPBDECHS".indexOf(message.type()) < 0) {
            throw new PostgresException(
                    PostgresException.PROTOCOL_VIOLATION,
                    "The message type " + (int) message.type() + " is not supported.");
        }
        try {
            if (!isDiscarding) {
                dispatch(message);
            }
        } catch (UncheckedIOException e) {
            throw e;
        } catch (RuntimeException e) {
            state.onError();
            isDiscarding = message.type() != 'Q';
            out.write(ByteBuffer.wrap(PostgresException.from(e).toMessage(false)));
            out.flush();
        } finally {
            queries.setActive(Optional.empty());
        }
        if (message.type() == 'S' || (message.type() == 'Q' && !isDiscarding)) {
            isDiscarding = false;
            sendReady();
        }
    }

    /** Reports the settings that changed, and sends ReadyForQuery. */
    void sendReady() {
        if (!state.isInTransaction()) {
            objects.closePortals(portal -> !portal.isHeld());
        }
        MessageBuffer messages = new MessageBuffer();
        for (String name : SessionSettings.REPORTED) {
            String value = state.getSettings().get(name);
            if (!value.equals(reportedSettings.put(name, value))) {
                messages.begin('S').putString(name).putString(value).end();
            }
        }
        out.write(messages.begin('Z').putByte(state.getStatus()).end());
        out.flush();
    }

    private void dispatch(FrontendMessage message) {
        switch (message.type()) {
            case 'Q' -> runSimpleQuery(message.readString());
            case 'P' -> parse(message);
            case 'B' -> bind(message);
            case 'D' -> {
                if (message.readByte() == 'S') {
                    describeStatement(objects.getStatement(message.readString()));
                } else {
                    sendRowDescription(executor.describe(objects.getPortal(message.readString())));
                }
            }
            case 'E' -> {
                Portal portal = objects.getPortal(message.readString());
                int maxRowCount = message.readInt();
                executor.execute(portal, maxRowCount > 0 ? maxRowCount : Long.MAX_VALUE);
            }
            case 'C' -> {
                if (message.readByte() == 'S') {
                    objects.closeStatement(message.readString());
                } else {
                    objects.closePortal(message.readString());
                }
                out.writeEmpty('3');
            }
            case 'H' -> out.flush();
            default -> {}
        }
    }

    private void runSimpleQuery(String sql) {
        List<StatementParser> statements = StatementParser.split(sql);
        if (statements.isEmpty()) {
            out.writeEmpty('I');
        }
        for (StatementParser statement : statements) {
            Portal portal = Portal.withoutParameters(statement.parse(), FormatCodes.TEXT);
            objects.addPortal("", portal);
            executor.describe(portal).ifPresent(description -> out.write(ByteBuffer.wrap(description)));
            executor.execute(portal, Long.MAX_VALUE);
        }
    }

    private void parse(FrontendMessage message) {
        String name = message.readString();
        ParsedStatement parsed = ParsedStatement.parse(message.readString(), message.readList(message::readInt));
        executor.requireRunnable(parsed.getStatement());
        objects.addStatement(name, parsed);
        out.writeEmpty('1');
    }

    private void bind(FrontendMessage message) {
        String portalName = message.readString();
        ParsedStatement parsed = objects.getStatement(message.readString());
        FormatCodes parameterFormats = new FormatCodes(message.readList(message::readShort));
        List<Optional<ByteBuffer>> fields = message.readList(message::readField);
        FormatCodes resultFormats = new FormatCodes(message.readList(message::readShort));
        executor.requireRunnable(parsed.getStatement());
        List<PostgresColumnType> types = parsed.getParameterTypes(queries);
        if (fields.size() != types.size()) {
            throw new PostgresException(
                    PostgresException.PROTOCOL_VIOLATION,
                    "The Bind message has " + fields.size() + " parameters, but the statement has " + types.size()
                            + ".");
        }
        List<@Nullable Object> values = new ArrayList<>();
        for (int i = 0; i < fields.size(); i++) {
            values.add(
                    fields.get(i).isEmpty()
                            ? null
                            : ParameterDecoder.decode(
                                    types.get(i), fields.get(i).get(), parameterFormats.isBinary(i), i + 1));
        }
        objects.addPortal(portalName, new Portal(parsed, types, values, resultFormats));
        out.writeEmpty('2');
    }

    private void describeStatement(ParsedStatement parsed) {
        executor.requireRunnable(parsed.getStatement());
        List<PostgresColumnType> types = parsed.getParameterTypes(queries);
        Optional<byte[]> rowDescription = parsed.getStatement() instanceof PostgresStatement.SelectStatement
                ? parsed.describe(queries)
                        .map(description -> description.rowDescription().getBytes())
                : executor.describe(Portal.withoutParameters(parsed.getStatement(), FormatCodes.TEXT));
        MessageBuffer parameters = new MessageBuffer().begin('t').putShort(types.size());
        types.forEach(type -> parameters.putInt(type.getOid()));
        out.write(parameters.end());
        sendRowDescription(rowDescription);
    }

    private void sendRowDescription(Optional<byte[]> description) {
        description.ifPresentOrElse(message -> out.write(ByteBuffer.wrap(message)), () -> out.writeEmpty('n'));
    }
}
