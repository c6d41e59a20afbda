package dev.freshet.store.object;

import io.minio.Http;
import io.minio.ListObjectsV2Args;
import io.minio.MakeBucketArgs;
import io.minio.MinioAsyncClient;
import io.minio.MinioClient;
import io.minio.credentials.Provider;
import io.minio.credentials.StaticProvider;
import io.minio.errors.ErrorResponseException;
import io.minio.errors.MinioException;
import io.minio.messages.Item;
import io.minio.messages.ListBucketResultV2;
import java.io.IOException;
import java.security.ProviderException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import okhttp3.Dispatcher;
import okhttp3.Interceptor;
import okhttp3.OkHttpClient;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/**
 * A connection to one S3 server. It allows many concurrent requests, retries the statuses that S3 documents as
 * transient, and has short timeouts. Thread-safe.
 */
public final class S3Client implements AutoCloseable {
    private static final int MAX_CONCURRENT_REQUESTS = 64;
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration IDLE_TIMEOUT = Duration.ofSeconds(30);
    private static final Set<Integer> RETRIED_STATUSES = Set.of(429, 500, 502, 503, 504);
    private static final long INITIAL_RETRY_DELAY_MILLIS = 50;
    private static final int MAX_ATTEMPTS = 5;

    /** One call of the MinIO client. */
    public interface Request<T> {
        T send(MinioClient client) throws MinioException, IOException;
    }

    private final MinioClient client;
    private final AsyncClient pagingClient;
    private final String region;

    private S3Client(MinioClient client, AsyncClient pagingClient, String region) {
        this.region = region;
        this.client = client;
        this.pagingClient = pagingClient;
    }

    public static S3Client connect(String endpoint, String region, String accessKey, String secretKey) {
        return connect(endpoint, region, new StaticProvider(accessKey, secretKey, null));
    }

    public static S3Client connect(String endpoint, String region, Provider credentials) {
        Dispatcher dispatcher = new Dispatcher();
        dispatcher.setMaxRequestsPerHost(MAX_CONCURRENT_REQUESTS);
        OkHttpClient http = new OkHttpClient.Builder()
                .dispatcher(dispatcher)
                .socketFactory(new TcpNoDelaySocketFactory())
                .addInterceptor(NoSuchKeyException::intercept)
                .addInterceptor(S3Client::rejectListingAsNotifications)
                .addInterceptor(
                        new Http.StatusRetryInterceptor(RETRIED_STATUSES, INITIAL_RETRY_DELAY_MILLIS, MAX_ATTEMPTS))
                .connectTimeout(CONNECT_TIMEOUT)
                .readTimeout(IDLE_TIMEOUT)
                .writeTimeout(IDLE_TIMEOUT)
                .build();
        return new S3Client(
                MinioClient.builder()
                        .endpoint(endpoint)
                        .region(region)
                        .credentialsProvider(credentials)
                        .httpClient(http, true)
                        .build(),
                new AsyncClient(MinioAsyncClient.builder()
                        .endpoint(endpoint)
                        .region(region)
                        .credentialsProvider(credentials)
                        .httpClient(http, false)
                        .build()),
                region);
    }

    /** For calls that outlive one request, such as listening for notifications. */
    public MinioClient getMinioClient() {
        return client;
    }

    /**
     * Sends a request. The result is empty if the key does not exist or the server responds with one of
     * {@code expectedCodes}; any other failure is passed through {@code translate} and thrown.
     */
    public <T> Optional<T> send(
            Request<T> request, Set<String> expectedCodes, Function<Exception, RuntimeException> translate) {
        try {
            return Optional.of(request.send(client));
        } catch (MinioException | IOException | IllegalStateException | ProviderException e) {
            if (NoSuchKeyException.isCauseOf(e)
                    || findErrorCode(e).filter(expectedCodes::contains).isPresent()) {
                return Optional.empty();
            }
            throw translate.apply(e);
        }
    }

    /**
     * Passes every page of a listing to {@code consumer}. The MinIO client's own iterator ends at an empty page, although S3
     * may return one in the middle of a listing.
     *
     * @param delimiter empty for the keys at any depth
     */
    public void listPages(
            String bucket,
            String prefix,
            String delimiter,
            Consumer<ListBucketResultV2> consumer,
            Function<Exception, RuntimeException> translate) {
        Optional<String> token = Optional.empty();
        do {
            ListBucketResultV2 page = fetchPage(bucket, prefix, delimiter, token, translate);
            consumer.accept(page);
            token = Optional.ofNullable(page.nextContinuationToken())
                    .filter(next -> page.isTruncated() && !next.isEmpty());
            if (page.isTruncated() && token.isEmpty()) {
                throw translate.apply(new IOException("a truncated listing has no continuation token"));
            }
        } while (token.isPresent());
    }

    /** It lists one key under the prefix, since HeadBucket is denied to credentials that are limited to a prefix. */
    public boolean bucketExists(S3Location location, Function<Exception, RuntimeException> translate) {
        ListObjectsV2Args arguments = ListObjectsV2Args.builder()
                .bucket(location.bucket())
                .prefix(location.prefix())
                .maxKeys(1)
                .build();
        return await(() -> pagingClient.listObjectsV2(arguments), Set.of("NoSuchBucket"), translate)
                .isPresent();
    }

    /** Creates the bucket, unless another caller with the same owner has. */
    public void createBucket(String bucket, Function<Exception, RuntimeException> translate) {
        MakeBucketArgs arguments = MakeBucketArgs.builder().bucket(bucket).build();
        Set<String> expectedCodes = Set.of("BucketAlreadyOwnedByYou");
        if (region.equals("us-east-1")) {
            await(() -> pagingClient.createBucketWithoutLocation(arguments), expectedCodes, translate);
        } else {
            await(() -> pagingClient.makeBucket(arguments).thenApply(result -> true), expectedCodes, translate);
        }
    }

    /** The decoded key of an item of {@code page}. */
    public static String getKey(ListBucketResultV2 page, Item item) {
        item.setEncodingType(page.encodingType());
        return item.objectName();
    }

    /** The S3 error code of a failure, if the server sent one. */
    public static Optional<String> findErrorCode(@Nullable Throwable failure) {
        return failure instanceof ErrorResponseException response
                ? Optional.of(response.errorResponse().code())
                : Optional.empty();
    }

    @Override
    public void close() throws Exception {
        client.close();
    }

    private ListBucketResultV2 fetchPage(
            String bucket,
            String prefix,
            String delimiter,
            Optional<String> token,
            Function<Exception, RuntimeException> translate) {
        ListObjectsV2Args.Builder arguments = ListObjectsV2Args.builder()
                .bucket(bucket)
                .prefix(prefix)
                .delimiter(delimiter)
                .encodingType("url");
        token.ifPresent(arguments::continuationToken);
        return await(() -> pagingClient.listObjectsV2(arguments.build()), Set.of(), translate)
                .orElseThrow()
                .result();
    }

    /** As {@link #send}, for a call of the asynchronous client. */
    private static <T> Optional<T> await(
            Supplier<CompletableFuture<T>> request,
            Set<String> expectedCodes,
            Function<Exception, RuntimeException> translate) {
        try {
            return Optional.of(request.get().join());
        } catch (CompletionException | ProviderException e) {
            Exception failure = e instanceof CompletionException && e.getCause() instanceof Exception cause ? cause : e;
            if (findErrorCode(failure).filter(expectedCodes::contains).isPresent()) {
                return Optional.empty();
            }
            throw translate.apply(failure);
        }
    }

    /** Amazon S3 ignores the parameters of MinIO's request for notifications, and responds with 200 and a listing. */
    private static Response rejectListingAsNotifications(Interceptor.Chain chain) throws IOException {
        Response response = chain.proceed(chain.request());
        if (response.isSuccessful()
                && chain.request().url().queryParameter("events") != null
                && String.valueOf(response.header("Content-Type")).contains("xml")) {
            response.close();
            throw new IOException("the server does not send bucket notifications");
        }
        return response;
    }

    private static final class AsyncClient extends MinioAsyncClient {
        AsyncClient(MinioAsyncClient client) {
            super(client);
        }

        /** {@code makeBucket} always sends a location constraint, which Amazon S3 rejects for us-east-1. */
        CompletableFuture<Boolean> createBucketWithoutLocation(MakeBucketArgs arguments) {
            return executePutAsync(arguments, null, null, null).thenApply(response -> {
                response.close();
                return true;
            });
        }
    }
}
