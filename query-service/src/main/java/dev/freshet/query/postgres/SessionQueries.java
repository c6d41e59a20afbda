package dev.freshet.query.postgres;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.query.dialect.PostgresColumnType;
import dev.freshet.query.dialect.SqlToken;
import dev.freshet.query.encoding.ResultEncoder;
import dev.freshet.query.execution.QueryClient;
import dev.freshet.query.execution.QueryService;
import dev.freshet.query.execution.QuerySpec;
import dev.freshet.service.access.User;
import io.vertx.core.buffer.Buffer;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Starts a session's queries with its user, snapshot and settings, and cancels the one that the session waits for. */
final class SessionQueries {
    private final QueryService queries;
    private final User user;
    private final SessionState state;
    private volatile Optional<RowStream> active = Optional.empty();

    SessionQueries(QueryService queries, User user, SessionState state) {
        this.queries = queries;
        this.user = user;
        this.state = state;
    }

    RowStream start(String sql, List<@Nullable Object> parameters, ResultEncoder encoder) {
        return start(
                sql,
                false,
                parsed -> {
                    int expectedCount = parsed.validated().getParameters().size();
                    if (parameters.size() < expectedCount) {
                        throw new FreshetException(
                                ErrorCode.BAD_REQUEST,
                                "The query has " + expectedCount + " parameters, but " + parameters.size()
                                        + " values were bound.");
                    }
                    return parameters.subList(0, expectedCount);
                },
                encoder);
    }

    ParsedStatement.StatementDescription describe(String sql) {
        boolean isExplain = SqlToken.getAt(SqlToken.tokenize(sql), 0).is("explain");
        RowStream stream = start(
                sql,
                true,
                parsed -> Collections.nCopies(parsed.validated().getParameters().size(), null),
                new DescriptionEncoder(isExplain));
        FrontendMessage parameters = RowStream.wrapMessage(stream.getHeader());
        MessageBuffer columns = new MessageBuffer();
        stream.copyMessages(1, columns::putRemaining);
        return new ParsedStatement.StatementDescription(
                parameters.readList(
                        () -> PostgresColumnType.findByOid(parameters.readInt()).orElseThrow()),
                Buffer.buffer(columns.toByteArray()));
    }

    /** Sets the target of {@link #cancelActive}. */
    void setActive(Optional<RowStream> stream) {
        active = stream;
    }

    /** May be called from any thread. */
    void cancelActive(String reason) {
        active.ifPresent(stream -> stream.cancel(reason));
    }

    private RowStream start(
            String sql, boolean isDescribeOnly, QuerySpec.ArgumentBinder arguments, ResultEncoder encoder) {
        SessionSettings settings = state.getSettings();
        QueryClient client =
                new QueryClient(user, QueryClient.ClientProtocol.POSTGRES, settings.getTimeZone(), settings.values());
        RowStream stream = RowStream.start(
                queries,
                new QuerySpec(
                        sql,
                        arguments,
                        settings.getEdge(),
                        state.getSnapshot(),
                        settings.getTimeout(queries.getMaxTimeout()),
                        client,
                        isDescribeOnly),
                encoder);
        active = Optional.of(stream);
        return stream;
    }
}
