package dev.freshet.store.object;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.freshet.runtime.ExponentialBackoff;
import io.minio.GetObjectArgs;
import io.minio.MinioClient;
import io.minio.PutObjectArgs;
import io.minio.RemoveObjectArgs;
import io.minio.UploadObjectArgs;
import io.minio.errors.MinioException;
import io.minio.messages.Item;
import io.minio.messages.ListBucketResultV2;
import io.minio.messages.ListObjectsResult;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** An object store on MinIO or any other server of the standard S3 API that honours {@code If-None-Match: *}. */
public final class S3Store implements ObjectStore {
    private static final Set<String> ABSENT_CODES = Set.of("NoSuchKey");

    private static final Set<String> KEY_EXISTS_CODES = Set.of("PreconditionFailed");

    /** Amazon S3's response while another request for the key is in progress. The key may still be absent. */
    private static final String CONFLICT_CODE = "ConditionalRequestConflict";

    private static final RetryPolicy<Boolean> CONFLICT_RETRY = new ExponentialBackoff(
                    Duration.ofMillis(2), Duration.ofMillis(100))
            .<Boolean>newRetryPolicy()
            .handleIf(failure -> S3Client.findErrorCode(failure.getCause()).equals(Optional.of(CONFLICT_CODE)))
            .withMaxAttempts(10)
            .build();

    private final S3Client s3;
    private final String bucket;
    private final String keyPrefix;

    /** Creates the bucket if there is none. */
    public S3Store(S3Client s3, S3Location location) {
        this.s3 = s3;
        this.bucket = location.bucket();
        this.keyPrefix = location.prefix();
        Function<Exception, RuntimeException> translate = e -> new StoreException("open " + location, e);
        if (!s3.bucketExists(location, translate)) {
            s3.createBucket(bucket, translate);
        }
    }

    @Override
    public Optional<byte[]> read(String key) {
        return call("read " + key, ABSENT_CODES, client -> {
            try (InputStream content = open(client, key)) {
                return content.readAllBytes();
            }
        });
    }

    @Override
    public Optional<byte[]> readRange(String key, long offset, int length) {
        return call("read " + key, ABSENT_CODES, client -> {
            try (InputStream content = client.getObject(GetObjectArgs.builder()
                    .bucket(bucket)
                    .object(keyPrefix + key)
                    .offset(offset)
                    .length((long) length)
                    .build())) {
                byte[] bytes = content.readNBytes(length + 1);
                if (bytes.length != length) {
                    throw new IOException("the response to a request for " + length + " bytes at offset " + offset
                            + " has another length");
                }
                return bytes;
            }
        });
    }

    @Override
    public boolean create(String key, byte[] content) {
        // Given as bytes, content of any size goes in one request. An upload in parts would lose the condition.
        PutObjectArgs ifAbsent =
                put(key, content).headers(Map.of("If-None-Match", "*")).build();
        return Failsafe.with(CONFLICT_RETRY)
                .get(() -> call("create " + key, KEY_EXISTS_CODES, client -> client.putObject(ifAbsent))
                        .isPresent());
    }

    @Override
    public void write(String key, byte[] content) {
        call(
                "write " + key,
                Set.of(),
                client -> client.putObject(put(key, content).build()));
    }

    @Override
    public void upload(String key, Path file) {
        call(
                "store " + key,
                Set.of(),
                client -> client.uploadObject(UploadObjectArgs.builder()
                        .bucket(bucket)
                        .object(keyPrefix + key)
                        .filename(file.toString())
                        .build()));
    }

    @Override
    public boolean download(String key, Path file) {
        return call("read " + key, ABSENT_CODES, client -> {
                    try (InputStream content = open(client, key)) {
                        return Files.copy(content, file, StandardCopyOption.REPLACE_EXISTING);
                    }
                })
                .isPresent();
    }

    @Override
    public List<String> list(String prefix) {
        // Consoles and file system clients create keys that end in a slash, to mark directories.
        return listNames(prefix, "", page -> page.contents().stream()).stream()
                .filter(key -> !key.isEmpty() && !key.endsWith("/"))
                .toList();
    }

    @Override
    public List<String> listDirectories(String prefix) {
        return listNames(prefix, "/", page -> page.commonPrefixes().stream().map(ListObjectsResult.Prefix::toItem))
                .stream()
                .map(name -> name.substring(prefix.length(), name.length() - 1))
                .toList();
    }

    @Override
    public void delete(String key) {
        call("delete " + key, ABSENT_CODES, client -> {
            client.removeObject(RemoveObjectArgs.builder()
                    .bucket(bucket)
                    .object(keyPrefix + key)
                    .build());
            return key;
        });
    }

    @Override
    public boolean isEmpty() {
        return listNames(
                        "",
                        "/",
                        page -> Stream.concat(
                                page.contents().stream(),
                                page.commonPrefixes().stream().map(ListObjectsResult.Prefix::toItem)))
                .stream()
                .allMatch(String::isEmpty);
    }

    private List<String> listNames(
            String prefix, String delimiter, Function<ListBucketResultV2, Stream<? extends Item>> items) {
        List<String> names = new ArrayList<>();
        s3.listPages(
                bucket,
                keyPrefix + prefix,
                delimiter,
                page -> items.apply(page)
                        .forEach(item -> names.add(S3Client.getKey(page, item).substring(keyPrefix.length()))),
                e -> new StoreException("list " + prefix, e));
        Collections.sort(names);
        return names;
    }

    private InputStream open(MinioClient client, String key) throws MinioException {
        return client.getObject(
                GetObjectArgs.builder().bucket(bucket).object(keyPrefix + key).build());
    }

    private PutObjectArgs.Builder put(String key, byte[] content) {
        return PutObjectArgs.builder().bucket(bucket).object(keyPrefix + key).data(content, content.length);
    }

    private <T> Optional<T> call(String action, Set<String> expectedCodes, S3Client.Request<T> request) {
        return s3.send(request, expectedCodes, e -> new StoreException(action, e));
    }
}
