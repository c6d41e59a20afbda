package dev.freshet.formats;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Attributes the failure of a statement over several files to the files that cause it. */
final class EngineFailures {
    private EngineFailures() {}

    /** Whether the input of a statement may have caused the error, as opposed to a lack of resources or a cancellation. */
    static boolean isPossiblyCausedByInput(FreshetException exception) {
        return !exception.code().category().isRetryable() && exception.code() != ErrorCode.CANCELLED;
    }

    /** Runs {@code action} on the files. If it fails, bisects them, until {@code onFailure} has each file that fails alone. */
    static void isolate(
            List<BatchFile> files,
            BiConsumer<BatchFile, FreshetException> onFailure,
            Consumer<List<BatchFile>> action) {
        try {
            if (!files.isEmpty()) {
                action.accept(files);
            }
        } catch (FreshetException e) {
            if (!isPossiblyCausedByInput(e)) {
                throw e;
            }
            if (files.size() == 1 || e.code() == ErrorCode.INVALID_SQL) {
                files.forEach(file -> onFailure.accept(file, e));
            } else {
                isolate(files.subList(0, files.size() / 2), onFailure, action);
                isolate(files.subList(files.size() / 2, files.size()), onFailure, action);
            }
        }
    }

    /** Fails a file with the engine's message, in which its path in the landing area replaces the local one. */
    static void failWithEngineError(BatchFile file, FreshetException exception) {
        FeedFile input = file.getFile();
        file.fail("The file cannot be read: "
                + exception.getMessage().replace(input.local().toAbsolutePath().toString(), input.path()));
    }
}
