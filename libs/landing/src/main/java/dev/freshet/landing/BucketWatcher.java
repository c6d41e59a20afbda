package dev.freshet.landing;

import dev.freshet.runtime.Threads;
import dev.freshet.store.object.S3Location;
import io.minio.CloseableIterator;
import io.minio.ListenBucketNotificationArgs;
import io.minio.MinioClient;
import io.minio.Result;
import io.minio.errors.MinioException;
import io.minio.messages.NotificationRecords;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Forwards MinIO's bucket notifications. Other servers do not support the request, and are only listed. */
final class BucketWatcher {
    private static final System.Logger LOG = System.getLogger(BucketWatcher.class.getName());
    private static final Duration RECONNECT_DELAY = Duration.ofSeconds(30);

    private final MinioClient client;
    private final S3Location location;
    private final CountDownLatch closed = new CountDownLatch(1);
    private volatile boolean listening;

    BucketWatcher(MinioClient client, S3Location location) {
        this.client = client;
        this.location = location;
    }

    void start(LandingArea.Listener listener) {
        Threads.newSupervisedThread("landing-watcher", () -> listenUntilClosed(listener))
                .start();
    }

    boolean isListening() {
        return listening;
    }

    /** The thread ends at the next notification, or when the connection closes. */
    void close() {
        closed.countDown();
    }

    private void listenUntilClosed(LandingArea.Listener listener) {
        try {
            do {
                listen(listener);
            } while (!closed.await(RECONNECT_DELAY.toMillis(), TimeUnit.MILLISECONDS));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void listen(LandingArea.Listener listener) {
        try (CloseableIterator<Result<NotificationRecords>> notifications =
                client.listenBucketNotification(ListenBucketNotificationArgs.builder()
                        .bucket(location.bucket())
                        .prefix(location.prefix())
                        .suffix("")
                        .events(new String[] {"s3:ObjectCreated:*", "s3:ObjectRemoved:*"})
                        .build())) {
            listening = true;
            listener.onDirectoryChanged("");
            while (notifications.hasNext() && closed.getCount() > 0) {
                for (NotificationRecords.Event event :
                        notifications.next().get().events()) {
                    // Unlike those sent to a queue, these keys are not URL-encoded.
                    listener.onFileChanged(
                            event.object().key().substring(location.prefix().length()));
                }
            }
        } catch (MinioException | IOException | RuntimeException e) {
            LOG.log(System.Logger.Level.DEBUG, "No notifications from {0}: {1}", location, e.getMessage());
        } finally {
            listening = false;
        }
    }
}
