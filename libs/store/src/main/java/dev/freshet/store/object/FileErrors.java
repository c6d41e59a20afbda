package dev.freshet.store.object;

import com.google.common.base.Throwables;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;

/** Describes file system errors. The JDK's message for the most common ones is only a path. */
public final class FileErrors {
    private FileErrors() {}

    /** Whether the operating system reported a full disk. The JDK has no exception type for it. */
    public static boolean isDiskFull(Throwable failure) {
        return Throwables.getCausalChain(failure).stream()
                .anyMatch(cause -> cause instanceof IOException
                        && String.valueOf(cause.getMessage()).contains("No space left on device"));
    }

    public static String describeError(Throwable failure) {
        String message = String.valueOf(failure.getMessage());
        if (failure instanceof AccessDeniedException) {
            return "no permission for " + message;
        }
        if (failure instanceof NoSuchFileException) {
            return message + " is missing";
        }
        return failure instanceof FileAlreadyExistsException ? "the file " + message + " is in the way" : message;
    }
}
