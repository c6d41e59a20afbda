package dev.freshet.scheduler.definitions;

import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_DELETE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_MODIFY;

import dev.freshet.definitions.yaml.DefinitionDirectory;
import dev.freshet.model.error.FreshetException;
import dev.freshet.runtime.Threads;
import java.io.IOException;
import java.nio.file.ClosedWatchServiceException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Runs a callback on its own thread: at start, after each change to a directory, and periodically in case a
 * notification is lost.
 */
final class DefinitionDirectoryWatcher implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(DefinitionDirectoryWatcher.class.getName());
    private static final Duration POLL_INTERVAL = Duration.ofSeconds(5);

    /** Each scan reads every file, so a large directory is polled less often. */
    private static final Duration POLL_INTERVAL_PER_FILE = Duration.ofMillis(50);

    /** An editor writes a file in several steps, and a checkout writes many related files. */
    private static final Duration DEBOUNCE_DELAY = Duration.ofMillis(200);

    private final WatchService service;

    DefinitionDirectoryWatcher(Path directory, Runnable onChange) throws IOException {
        service = directory.getFileSystem().newWatchService();
        Threads.newSupervisedThread("definitions-directory", () -> watchDirectory(directory, onChange))
                .start();
    }

    @Override
    public void close() throws IOException {
        service.close();
    }

    private void watchDirectory(Path directory, Runnable onChange) {
        try {
            while (true) {
                int entryCount = registerTree(directory);
                long intervalMillis = runCallback(onChange) ? POLL_INTERVAL_PER_FILE.toMillis() * entryCount : 0;
                WatchKey key = service.poll(Math.max(POLL_INTERVAL.toMillis(), intervalMillis), TimeUnit.MILLISECONDS);
                for (; key != null; key = service.poll(DEBOUNCE_DELAY.toMillis(), TimeUnit.MILLISECONDS)) {
                    key.pollEvents();
                    key.reset();
                }
            }
        } catch (ClosedWatchServiceException | InterruptedException e) {
            LOG.log(System.Logger.Level.DEBUG, "No longer following " + directory);
        }
    }

    /** Repeated, because directories may be created late or replaced. Returns the number of files and directories. */
    private int registerTree(Path directory) {
        try {
            List<Path> entries = DefinitionDirectory.listTree(directory);
            for (Path entry : entries) {
                if (Files.isDirectory(entry)) {
                    entry.register(service, ENTRY_CREATE, ENTRY_MODIFY, ENTRY_DELETE);
                }
            }
            return entries.size();
        } catch (IOException | FreshetException e) {
            LOG.log(System.Logger.Level.DEBUG, "Cannot watch " + directory, e);
            return 0;
        }
    }

    /** Returns whether the callback succeeded. */
    private static boolean runCallback(Runnable onChange) {
        try {
            onChange.run();
            return true;
        } catch (RuntimeException e) {
            LOG.log(System.Logger.Level.WARNING, "The definitions could not be applied; trying again shortly.", e);
            return false;
        }
    }
}
