package dev.freshet.engine.parquet;

import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** How SQL types are kept in Parquet without loss. */
public final class ParquetTypeMapping {
    private static final Pattern HUGEINT = compileTypeNames("HUGEINT");

    /** Parquet has no type that holds these exactly, and their text form does. */
    private static final Pattern STORED_AS_TEXT = compileTypeNames("INTERVAL|UHUGEINT|TIME WITH TIME ZONE");

    /** A struct without fields, which Parquet has no group for. */
    private static final Pattern UNSUPPORTED = Pattern.compile("(?<![\\w\"'])(?:STRUCT|TUPLE)(?![\\w\"' (])");

    private ParquetTypeMapping() {}

    /** The type that a column of {@code type} is written as. The engine would write a HUGEINT as a double. */
    public static String toStorageType(String type) {
        return STORED_AS_TEXT
                .matcher(HUGEINT.matcher(type).replaceAll("DECIMAL(38,0)"))
                .replaceAll("VARCHAR");
    }

    /** The first part of {@code type} that cannot be stored exactly. */
    public static Optional<String> findUnsupportedPart(String type) {
        return UNSUPPORTED.matcher(type).results().map(MatchResult::group).findFirst();
    }

    /** Matches a type name, and not a struct's field of that name, which is followed by its own type. */
    private static Pattern compileTypeNames(String names) {
        return Pattern.compile("(?<![\\w\"'])(?:" + names + ")(?![\\w\"' ])");
    }
}
