package dev.freshet.analyzer.plan;

/** Ends an analysis that cannot handle a construct of the query. The caller falls back to reading or recomputing everything. */
public final class UnsupportedPlanException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String construct;

    /** {@code construct} is a noun phrase for messages, such as "a recursive query". */
    public UnsupportedPlanException(String construct) {
        super(construct);
        this.construct = construct;
    }

    public static UnsupportedPlanException ofExceededLimit() {
        return new UnsupportedPlanException("a query too large to analyse");
    }

    public String getConstruct() {
        return construct;
    }
}
