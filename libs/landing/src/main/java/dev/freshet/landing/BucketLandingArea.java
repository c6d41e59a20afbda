package dev.freshet.landing;

import dev.freshet.model.definition.FilePattern;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.store.object.S3Client;
import dev.freshet.store.object.S3Location;
import io.minio.GetObjectArgs;
import io.minio.PutObjectArgs;
import io.minio.StatObjectArgs;
import io.minio.StatObjectResponse;
import io.minio.messages.Item;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZonedDateTime;
import java.util.Optional;
import java.util.Set;

/** A landing area under a prefix of a bucket. Objects appear whole, and each version has its own ETag. */
public final class BucketLandingArea implements LandingArea {
    /** One part of an upload is held in memory. With at most 10,000 parts, this allows 160 GB. */
    private static final long PART_BYTES = 16L << 20;

    private static final Set<String> MISSING_OBJECT_CODES = Set.of("NoSuchKey", "PreconditionFailed");

    /** The object exists, but needs a restore from an archive, or a permission or key that the server lacks. */
    private static final Set<String> UNREADABLE_OBJECT_CODES = Set.of("InvalidObjectState", "AccessDenied");

    private final S3Client s3;
    private final S3Location location;
    private final LandingPaths paths;
    private final BucketWatcher watcher;

    /** Objects under the warehouse's own {@code store} are never read or written. */
    public BucketLandingArea(S3Client s3, S3Location location, Optional<S3Location> store) {
        if (store.equals(Optional.of(location))) {
            throw new FreshetException(
                    ErrorCode.BAD_CONFIGURATION, "The landing area " + location + " cannot be the store too.");
        }
        this.s3 = s3;
        this.location = location;
        this.paths = new LandingPaths(store.stream()
                .filter(storeLocation -> storeLocation.bucket().equals(location.bucket())
                        && storeLocation.prefix().startsWith(location.prefix()))
                .map(storeLocation ->
                        storeLocation.prefix().substring(location.prefix().length()))
                .toList());
        this.watcher = new BucketWatcher(s3.getMinioClient(), location);
    }

    @Override
    public void visitFiles(FilePattern pattern, String subdirectory, Visitor visitor) {
        String start = subdirectory.startsWith(pattern.getPrefix()) ? subdirectory : pattern.getPrefix();

        s3.listPages(
                location.bucket(),
                location.prefix() + start,
                "",
                page -> {
                    for (Item item : page.contents()) {
                        String path = S3Client.getKey(page, item)
                                .substring(location.prefix().length());
                        if (!path.isEmpty() && !path.endsWith("/") && pattern.matches(path) && paths.isAllowed(path)) {
                            visitor.onFile(toLandedFile(path, item.etag(), item.size(), item.lastModified()));
                        } else if (paths.isAllowed(path)) {
                            visitor.onUnmatchedPath(path);
                        }
                    }
                },
                this::toUnavailableError);
    }

    @Override
    public DirectoryIdentity getIdentity(FilePattern pattern) {
        return new DirectoryIdentity(location.toString(), Optional.of(pattern.getPrefix()));
    }

    @Override
    public Optional<String> findDirectoryId(String directory) {
        return Optional.of(directory);
    }

    @Override
    public Optional<LandedFile> findFile(String path) {
        if (!paths.isAllowed(path)) {
            return Optional.empty();
        }
        Optional<LandedFile> found = sendUnlessMissing(client -> {
            StatObjectResponse stat = client.statObject(StatObjectArgs.builder()
                    .bucket(location.bucket())
                    .object(location.prefix() + path)
                    .build());
            return toLandedFile(path, stat.etag(), stat.size(), stat.lastModified());
        });
        if (found.isEmpty()) {
            requireBucket();
        }
        return found;
    }

    @Override
    public Optional<Path> fetchFile(LandedFile file, Path tempFile) {
        return s3.send(
                client -> {
                    try (InputStream content = client.getObject(GetObjectArgs.builder()
                            .bucket(location.bucket())
                            .object(location.prefix() + file.path())
                            .matchETag(file.signature())
                            .build())) {
                        Files.copy(content, tempFile);
                        return tempFile;
                    }
                },
                MISSING_OBJECT_CODES,
                e -> S3Client.findErrorCode(e)
                        .filter(UNREADABLE_OBJECT_CODES::contains)
                        .map(code -> new FreshetException(
                                ErrorCode.FILE_UNAVAILABLE, "S3 responds with " + code + ": " + e.getMessage(), e))
                        .orElseGet(() -> toUnavailableError(e)));
    }

    @Override
    public boolean isUnchanged(LandedFile file) {
        return true;
    }

    @Override
    public LandedFile putFile(String path, InputStream content) {
        paths.requireWritable(path);
        return sendUnlessMissing(client -> client.putObject(
                        PutObjectArgs.builder().bucket(location.bucket()).object(location.prefix() + path).stream(
                                        content, null, PART_BYTES)
                                .build()))
                .flatMap(written -> findFile(path))
                .orElseThrow(() -> toUnavailableError(new IOException("'" + path + "' was deleted as it landed")));
    }

    @Override
    public Optional<Path> getDirectory() {
        return Optional.empty();
    }

    @Override
    public void watch(Listener listener) {
        watcher.start(listener);
    }

    @Override
    public boolean isWatched() {
        return watcher.isListening();
    }

    @Override
    public boolean awaitNotifications(Path scratch) {
        return false;
    }

    @Override
    public void close() {
        watcher.close();
    }

    @Override
    public String toString() {
        return location.toString();
    }

    /** A HEAD response has no body, so it does not distinguish a missing object from a missing bucket. */
    private void requireBucket() {
        if (!s3.bucketExists(location, this::toUnavailableError)) {
            throw toUnavailableError(new IOException("the bucket does not exist"));
        }
    }

    private static LandedFile toLandedFile(String path, String etag, long size, ZonedDateTime modified) {
        return new LandedFile(path, etag.replace("\"", ""), size, modified.toInstant());
    }

    private <T> Optional<T> sendUnlessMissing(S3Client.Request<T> request) {
        return s3.send(request, MISSING_OBJECT_CODES, this::toUnavailableError);
    }

    private FreshetException toUnavailableError(Exception cause) {
        return new FreshetException(
                ErrorCode.SERVICE_UNAVAILABLE,
                "The landing area " + location + " cannot be used: " + cause.getMessage(),
                cause);
    }
}
