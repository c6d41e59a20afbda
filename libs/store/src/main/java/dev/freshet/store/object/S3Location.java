package dev.freshet.store.object;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A bucket and a key prefix.
 *
 * @param prefix empty, or ends in {@code /}
 */
public record S3Location(String bucket, String prefix) {
    private static final Pattern URI_PATTERN = Pattern.compile("s3://([^/]+)/*(.*?)/*");

    /** Parses {@code s3://bucket/prefix}; returns empty for any other text. */
    public static Optional<S3Location> parse(String text) {
        Matcher matcher = URI_PATTERN.matcher(text);
        return matcher.matches()
                ? Optional.of(
                        new S3Location(matcher.group(1), matcher.group(2).isEmpty() ? "" : matcher.group(2) + "/"))
                : Optional.empty();
    }

    @Override
    public String toString() {
        return "s3://" + bucket + "/" + prefix;
    }
}
