package dev.freshet.query.postgres;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;

/** An error with its SQLSTATE code. */
final class PostgresException extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final System.Logger LOG = System.getLogger(PostgresException.class.getName());

    static final String FEATURE_NOT_SUPPORTED = "0A000";
    static final String PROTOCOL_VIOLATION = "08P01";
    static final String INVALID_PARAMETER_VALUE = "22023";
    static final String INVALID_TEXT_REPRESENTATION = "22P02";
    static final String INVALID_BINARY_REPRESENTATION = "22P03";
    static final String READ_ONLY_TRANSACTION = "25006";
    static final String NO_ACTIVE_TRANSACTION = "25P01";
    static final String FAILED_TRANSACTION = "25P02";
    static final String IDLE_TRANSACTION_TIMEOUT = "25P03";
    static final String INVALID_STATEMENT_NAME = "26000";
    static final String INVALID_AUTHORIZATION = "28000";
    static final String INVALID_CURSOR_NAME = "34000";
    static final String INVALID_SAVEPOINT = "3B001";
    static final String INVALID_DATABASE_NAME = "3D000";
    static final String SYNTAX_ERROR = "42601";
    static final String UNDEFINED_OBJECT = "42704";
    static final String DUPLICATE_CURSOR = "42P03";
    static final String DUPLICATE_STATEMENT = "42P05";
    static final String TOO_MANY_CONNECTIONS = "53300";
    static final String LIMIT_EXCEEDED = "54000";
    static final String QUERY_CANCELED = "57014";

    private final String sqlState;

    PostgresException(String sqlState, String message) {
        super(message);
        this.sqlState = sqlState;
    }

    /** Only a message that was written for users is kept; any other failure is logged. */
    static PostgresException from(Throwable failure) {
        if (failure instanceof PostgresException known) {
            return known;
        }
        FreshetException error = failure instanceof FreshetException known
                ? known
                : new FreshetException(ErrorCode.INTERNAL, ErrorCode.INTERNAL.description(), failure);
        if (error.code().category() == ErrorCode.Category.INTERNAL) {
            LOG.log(System.Logger.Level.ERROR, "A PostgreSQL request failed.", failure);
        }
        return new PostgresException(toSqlState(error), error.getMessage());
    }

    /** Encodes an ErrorResponse. A fatal one tells the client that the connection is closed. */
    byte[] toMessage(boolean isFatal) {
        String severity = isFatal ? "FATAL" : "ERROR";
        return new MessageBuffer()
                .begin('E')
                .putString("S" + severity)
                .putString("V" + severity)
                .putString("C" + sqlState)
                .putString("M" + getMessage())
                .putByte(0)
                .end()
                .toByteArray();
    }

    private static String toSqlState(FreshetException error) {
        String message = error.getMessage();
        return switch (error.code()) {
            case INVALID_SQL -> classifyInvalidSql(message);
            case TABLE_NOT_FOUND -> "42P01";
            case SQL_NOT_ALLOWED -> FEATURE_NOT_SUPPORTED;
            case SQL_FAILED ->
                message.startsWith("Conversion")
                        ? INVALID_TEXT_REPRESENTATION
                        : message.startsWith("Out of Range") ? "22003" : "22000";
            case BAD_REQUEST -> INVALID_PARAMETER_VALUE;
            case UNAUTHENTICATED -> "28P01";
            case FORBIDDEN -> "42501";
            case QUERY_TIMEOUT, CANCELLED -> QUERY_CANCELED;
            case LIMIT_EXCEEDED, TOO_LARGE -> LIMIT_EXCEEDED;
            case OUT_OF_MEMORY -> "53200";
            case DISK_FULL -> "53100";
            case TOO_MANY_REQUESTS, CACHE_FULL -> "53000";
            case VERSION_GONE -> "72000";
            case DAMAGED_DATA -> "XX001";
            case INTERNAL -> "XX000";
            default -> error.code().category().isUserError() ? "55000" : "58000";
        };
    }

    private static String classifyInvalidSql(String message) {
        if (message.contains("There is no table")) {
            return "42P01";
        }
        if (message.contains("Referenced column") || message.contains("does not have a column")) {
            return "42703";
        }
        if (message.contains("Function with name") || message.contains("No function matches")) {
            return "42883";
        }
        return message.contains("does not parse") ? SYNTAX_ERROR : "42000";
    }
}
