package dev.freshet.model.error;

import java.util.Locale;

/** The catalogue of errors. The lower-case name is the stable {@code code} that clients see. */
public enum ErrorCode {
    BAD_REQUEST(Category.DEFINITION, 400, "The request is malformed or a value in it is not valid."),
    INVALID_DEFINITION(Category.DEFINITION, 400, "A table definition is not valid."),
    INVALID_SQL(Category.DEFINITION, 400, "The SQL does not parse, or names something that does not exist."),
    SQL_NOT_ALLOWED(Category.DEFINITION, 400, "The SQL is not one read-only statement over warehouse tables."),
    SQL_FAILED(Category.USER_DATA, 400, "The SQL failed while it ran, on the data that it read."),
    INVALID_CHECK(Category.DEFINITION, 400, "A quality check is not valid."),
    NO_SAFE_EDGE(Category.DEFINITION, 400, "A table that the query reads has no safe edge."),
    VERSION_GONE(Category.DEFINITION, 400, "The requested time or version is before the time-travel window."),
    BAD_FILE(Category.USER_DATA, 400, "A file cannot be read as its table defines it."),
    LIMIT_EXCEEDED(Category.DEFINITION, 400, "The request exceeds a stated limit."),
    UNAUTHENTICATED(Category.DEFINITION, 401, "The request has no valid token."),
    FORBIDDEN(Category.DEFINITION, 403, "The caller's role, Host or Origin is not allowed."),
    NOT_FOUND(Category.DEFINITION, 404, "There is nothing at this address."),
    TABLE_NOT_FOUND(Category.DEFINITION, 404, "There is no table of this name."),
    NAMESPACE_NOT_FOUND(Category.DEFINITION, 404, "The Iceberg catalog has no namespace of this name."),
    FILE_NOT_FOUND(Category.DEFINITION, 404, "The table has no file record with this path."),
    METHOD_NOT_ALLOWED(Category.DEFINITION, 405, "The path does not support this method."),
    NOT_ACCEPTABLE(Category.DEFINITION, 406, "No format in the Accept header is served."),
    QUERY_TIMEOUT(Category.DEFINITION, 408, "The query exceeded its timeout."),
    CANNOT_UPDATE(Category.USER_DATA, 409, "Tables cannot update until their definition or data is corrected."),
    HAS_DEPENDENTS(Category.DEFINITION, 409, "Other tables read this table."),
    WOULD_LOSE_DATA(Category.DEFINITION, 409, "The change would lose rows that cannot be computed again."),
    CONFLICT(Category.DEFINITION, 409, "The request does not fit the table's kind or present state."),
    TOO_LARGE(Category.DEFINITION, 413, "The body exceeds its size limit."),
    UNSUPPORTED_MEDIA_TYPE(Category.DEFINITION, 415, "The path does not accept this Content-Type."),
    UNSUPPORTED_TABLE(Category.DEFINITION, 422, "Iceberg readers cannot read the table as it is stored."),
    OUT_OF_MEMORY(Category.RESOURCE, 422, "The statement needs more memory or spill space than it may use."),
    CACHE_FULL(Category.TRANSIENT, 422, "The statement reads more data than the local cache holds."),
    TOO_MANY_REQUESTS(Category.TRANSIENT, 429, "The queue is full; try again after Retry-After."),
    CANCELLED(Category.TRANSIENT, 499, "The statement was cancelled."),
    INTERNAL(Category.INTERNAL, 500, "An internal error; the server's log has the details."),
    BAD_CONFIGURATION(Category.DEFINITION, 500, "A setting of the server is not valid or not safe."),
    UNSUPPORTED_STORE(
            Category.DEFINITION, 500, "The store holds other data, has a newer format or ignores create-if-absent."),
    DAMAGED_DATA(Category.INTERNAL, 500, "A stored object is missing or does not match its checksum."),
    STORE_UNAVAILABLE(Category.TRANSIENT, 503, "The object store does not respond."),
    SERVICE_UNAVAILABLE(Category.TRANSIENT, 503, "Kafka, the landing area or another service does not respond."),
    FILE_UNAVAILABLE(Category.TRANSIENT, 503, "One landing file cannot be fetched or extracted at present."),
    STILL_BEHIND(Category.TRANSIENT, 504, "Tables were still behind at the timeout."),
    DISK_FULL(Category.TRANSIENT, 507, "The disk of the data directory is full.");

    /** What causes an error, which decides whether it is retried and whether it is recorded against a table. */
    public enum Category {
        /** The rows or files. The same input fails again. */
        USER_DATA,
        /** What the user wrote: a definition, a query, a request or a setting. */
        DEFINITION,
        /** The environment. The work is retried, and the error is never recorded as a table's or a file's failure. */
        TRANSIENT,
        /** The work exceeds a memory limit. A smaller part, or a later attempt, may succeed. */
        RESOURCE,
        /** A defect in Freshet, or damaged storage. */
        INTERNAL;

        public boolean isUserError() {
            return this == USER_DATA || this == DEFINITION;
        }

        /** Whether the same work may succeed later with no change by the user. */
        public boolean isRetryable() {
            return this == TRANSIENT || this == RESOURCE;
        }
    }

    private final Category category;
    private final int httpStatus;
    private final String description;

    ErrorCode(Category category, int httpStatus, String description) {
        this.category = category;
        this.httpStatus = httpStatus;
        this.description = description;
    }

    public String code() {
        return name().toLowerCase(Locale.ROOT);
    }

    public Category category() {
        return category;
    }

    public int httpStatus() {
        return httpStatus;
    }

    public String description() {
        return description;
    }
}
