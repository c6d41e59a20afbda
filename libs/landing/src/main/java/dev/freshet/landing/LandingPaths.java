package dev.freshet.landing;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;

/**
 * Decides which paths of a landing area can be feed files.
 *
 * @param reservedDirectories the directories of Freshet's own files, each ending in {@code /}
 */
public record LandingPaths(List<String> reservedDirectories) {
    private static final int MAX_PATH_BYTES = 900;
    private static final int MAX_NAME_BYTES = 255;

    /** The directory of {@code path}: empty for the root, or ending in {@code /}. {@code path} may end in {@code /} itself. */
    public static String getParent(String path) {
        return path.substring(0, path.lastIndexOf('/', path.length() - 2) + 1);
    }

    /** Whether {@code path} may be read. A path that could leave the root has an empty or hidden segment. */
    public boolean isAllowed(String path) {
        for (String name : path.split("/", -1)) {
            if (name.isEmpty() || name.startsWith(".") || name.endsWith(".tmp") || name.endsWith(".part")) {
                return false;
            }
        }
        return reservedDirectories.stream().noneMatch((path + "/")::startsWith);
    }

    /** Throws if a client may not upload a file to {@code path}. */
    void requireWritable(String path) {
        if (!isAllowed(path) || path.contains("\\") || path.chars().anyMatch(Character::isISOControl)) {
            throw new FreshetException(
                    ErrorCode.BAD_REQUEST,
                    "A file at '" + path + "' would never be read. No name in a path may be empty, begin with a dot,"
                            + " end in .tmp or .part, or hold a backslash or a control character, and the path may"
                            + " not lead into the warehouse's own directories.");
        }
        if (countUtf8Bytes(path) > MAX_PATH_BYTES
                || Stream.of(path.split("/")).anyMatch(name -> countUtf8Bytes(name) > MAX_NAME_BYTES)) {
            throw new FreshetException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A path may have " + MAX_PATH_BYTES + " bytes, and each name in it " + MAX_NAME_BYTES + ".");
        }
    }

    private static int countUtf8Bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8).length;
    }
}
