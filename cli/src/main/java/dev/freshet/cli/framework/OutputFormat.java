package dev.freshet.cli.framework;

/** The format in which a command prints its result. */
public enum OutputFormat {
    TABLE,
    CSV,
    JSON,
    /** Only for the rows of a query. */
    PARQUET
}
