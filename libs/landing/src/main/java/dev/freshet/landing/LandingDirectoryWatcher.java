package dev.freshet.landing;

import dev.freshet.runtime.Threads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.ClosedWatchServiceException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Forwards the operating system's notifications for the directories that listings have visited. */
final class LandingDirectoryWatcher {
    private static final System.Logger LOG = System.getLogger(LandingDirectoryWatcher.class.getName());

    /**
     * Linux reports every write to these file systems. It does not report writes by other machines to a network file
     * system.
     */
    private static final Set<String> LOCAL_FILE_SYSTEMS = Set.of("ext3", "ext4", "xfs", "btrfs", "tmpfs", "overlay");

    private static final Duration MARKER_TIMEOUT = Duration.ofSeconds(1);

    private final Path root;

    /** A key follows its directory through a rename, so this maps it to the directory's current name. */
    private final Map<WatchKey, String> directoriesByKey = new HashMap<>();

    private volatile @Nullable WatchService service;
    private volatile boolean hasRegistrationFailed;
    private volatile boolean hasRemoteFileSystem;
    private final Set<Object> devices = new HashSet<>();

    private final Object markerLock = new Object();
    private final BlockingQueue<Object> receivedMarkers = new LinkedBlockingQueue<>();
    private volatile @Nullable WatchKey markerKey;

    LandingDirectoryWatcher(Path root) {
        this.root = root;
    }

    void start(LandingArea.Listener listener) {
        try {
            WatchService watchService = root.getFileSystem().newWatchService();
            service = watchService;
            Threads.newSupervisedThread("landing-watcher", () -> dispatchEvents(watchService, listener))
                    .start();
        } catch (IOException e) {
            recordRegistrationFailure(e);
        }
    }

    /**
     * Watches {@code directory}, which is empty for the root or ends in {@code /}. Does nothing before {@link #start}.
     */
    synchronized void watchDirectory(String directory) {
        WatchService watchService = service;
        if (watchService == null) {
            return;
        }
        try {
            directoriesByKey.put(
                    root.resolve(directory)
                            .register(
                                    watchService,
                                    StandardWatchEventKinds.ENTRY_CREATE,
                                    StandardWatchEventKinds.ENTRY_MODIFY,
                                    StandardWatchEventKinds.ENTRY_DELETE),
                    directory);
            if (devices.add(Files.getAttribute(root.resolve(directory), "unix:dev"))
                    && !LOCAL_FILE_SYSTEMS.contains(
                            Files.getFileStore(root.resolve(directory)).type())) {
                hasRemoteFileSystem = true;
            }
        } catch (NoSuchFileException | NotDirectoryException | AccessDeniedException | ClosedWatchServiceException e) {
            // The directory cannot be read, which the listing detects by itself.
        } catch (IOException e) {
            recordRegistrationFailure(e);
        }
    }

    boolean isComplete() {
        return service != null && !hasRegistrationFailed && !hasRemoteFileSystem;
    }

    /**
     * All watched directories share one kernel queue, so the event of a marker file follows all earlier events. Java
     * regroups events by directory; those that it moves behind the first marker precede the second.
     */
    boolean awaitNotifications(Path markerDirectory) {
        WatchService watchService = service;
        if (watchService == null || !isComplete()) {
            return false;
        }
        synchronized (markerLock) {
            try {
                if (markerKey == null) {
                    markerKey = Files.createDirectories(markerDirectory)
                            .register(watchService, StandardWatchEventKinds.ENTRY_CREATE);
                }
                boolean isFirstReceived = awaitMarker(markerDirectory);
                return isFirstReceived && awaitMarker(markerDirectory);
            } catch (IOException | ClosedWatchServiceException e) {
                return false;
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return false;
            }
        }
    }

    void close() {
        WatchService watchService = service;
        try {
            if (watchService != null) {
                watchService.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private boolean awaitMarker(Path markerDirectory) throws IOException, InterruptedException {
        Path marker = Files.createTempFile(markerDirectory, "", "");
        Files.delete(marker);
        Object received;
        do {
            received = receivedMarkers.poll(MARKER_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
        } while (received != null && !received.equals(marker.getFileName()));
        return received != null;
    }

    private void dispatchEvents(WatchService watchService, LandingArea.Listener listener) {
        try {
            while (true) {
                WatchKey key = watchService.take();
                List<WatchEvent<?>> events = key.pollEvents();
                boolean isValid = key.reset();
                if (key.equals(markerKey)) {
                    events.forEach(
                            event -> receivedMarkers.add(Objects.requireNonNullElse(event.context(), event.kind())));
                    continue;
                }
                String directory = getDirectory(key, isValid);
                events.forEach(event -> notifyListener(listener, directory, event));
                if (!isValid) {
                    listener.onDirectoryChanged(directory);
                }
            }
        } catch (ClosedWatchServiceException e) {
            LOG.log(System.Logger.Level.DEBUG, "The landing directory is no longer watched.");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized String getDirectory(WatchKey key, boolean isValid) {
        return Objects.requireNonNullElse(isValid ? directoriesByKey.get(key) : directoriesByKey.remove(key), "");
    }

    private void notifyListener(LandingArea.Listener listener, String directory, WatchEvent<?> event) {
        if (!(event.context() instanceof Path name)) {
            listener.onDirectoryChanged(directory);
        } else if (Files.isDirectory(root.resolve(directory).resolve(name), LinkOption.NOFOLLOW_LINKS)) {
            listener.onDirectoryChanged(directory + name + "/");
        } else {
            listener.onFileChanged(directory + name);
        }
    }

    private void recordRegistrationFailure(IOException cause) {
        if (!hasRegistrationFailed) {
            hasRegistrationFailed = true;
            LOG.log(
                    System.Logger.Level.WARNING,
                    "Some landing directories cannot be watched, so files in them are found only by listing: {0}",
                    cause.getMessage());
        }
    }
}
