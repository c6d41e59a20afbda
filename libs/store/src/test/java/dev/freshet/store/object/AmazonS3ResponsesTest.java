package dev.freshet.store.object;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.testkit.StubServer;
import dev.freshet.testkit.StubServer.RecordedRequest;
import dev.freshet.testkit.StubServer.StubResponse;
import io.minio.ListenBucketNotificationArgs;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The responses that Amazon S3 documents and MinIO does not give. */
class AmazonS3ResponsesTest {
    private static final StubResponse OK = new StubResponse(200, "");
    private static final StubResponse CONFLICT = StubResponse.ofS3Error(409, "ConditionalRequestConflict");
    private static final S3Location LOCATION = new S3Location("bucket", "team/");

    private final Queue<StubResponse> responses = new ConcurrentLinkedQueue<>();
    private final StubServer server =
            new StubServer(request -> responses.isEmpty() ? StubResponse.ofS3Listing() : responses.remove());
    private S3Client client = connectTo("us-east-1");

    @AfterEach
    void stopServer() throws Exception {
        client.close();
        server.close();
    }

    @Test
    void retriesConflictUntilKeyIsCreatedOrExists() {
        ObjectStore store = new S3Store(client, LOCATION);
        responses.addAll(List.of(CONFLICT, OK, CONFLICT, CONFLICT, StubResponse.ofS3Error(412, "PreconditionFailed")));
        assertThat(store.create("new", new byte[1])).isTrue();
        assertThat(store.create("existing", new byte[1])).isFalse();
        assertThat(getPuts())
                .hasSize(5)
                .allMatch(put -> put.headers().get("if-none-match").equals("*")
                        && put.body().length() == 1);
    }

    @Test
    void reportsPersistentConflictAsUnknownOutcome() {
        ObjectStore store = new S3Store(client, LOCATION);
        responses.addAll(Collections.nCopies(100, CONFLICT));
        assertThatThrownBy(() -> store.create("key", new byte[1])).isInstanceOf(StoreException.class);
    }

    @Test
    void createsLargeDocumentInOneConditionalRequest() {
        assertThat(new S3Store(client, LOCATION).create("large", new byte[12 << 20]))
                .isTrue();
        assertThat(getPuts().stream()
                        .map(put -> put.uri() + " " + put.headers().get("if-none-match") + " "
                                + put.body().length()))
                .containsExactly("/bucket/team/large * " + (12 << 20));
    }

    @Test
    void opensWithPermissionForItsPrefixOnly() {
        new S3Store(client, LOCATION);
        assertThat(server.getRequests())
                .singleElement()
                .satisfies(request -> assertThat(request.method() + " " + request.uri())
                        .startsWith("GET /bucket")
                        .contains("prefix=team/"));
    }

    @ParameterizedTest
    @CsvSource({"us-east-1, false", "eu-west-1, true"})
    void sendsLocationConstraintExceptInUsEast1(String region, boolean hasConstraint) throws Exception {
        client.close();
        client = connectTo(region);
        responses.addAll(List.of(StubResponse.ofS3Error(404, "NoSuchBucket"), OK));
        new S3Store(client, LOCATION);
        assertThat(getPuts()).singleElement().satisfies(put -> {
            assertThat(put.uri()).matches("/bucket/?");
            assertThat(put.body().contains("LocationConstraint")).isEqualTo(hasConstraint);
        });
    }

    @Test
    void omitsDirectoryMarkersFromListing() {
        ObjectStore store = new S3Store(client, LOCATION);
        responses.add(StubResponse.ofS3Listing("team/catalog/", "team/catalog/1.json"));
        assertThat(store.list("catalog/")).containsExactly("catalog/1.json");
    }

    @Test
    void rejectsListingInResponseToNotificationRequest() {
        assertThatThrownBy(() -> client.getMinioClient()
                        .listenBucketNotification(ListenBucketNotificationArgs.builder()
                                .bucket("bucket")
                                .prefix("")
                                .suffix("")
                                .events(new String[] {"s3:ObjectCreated:*"})
                                .build()))
                .hasStackTraceContaining("does not send bucket notifications");
    }

    @Test
    void rejectsWholeObjectInResponseToRangeRequest() {
        ObjectStore store = new S3Store(client, LOCATION);
        responses.add(new StubResponse(200, "0123456789"));
        assertThatThrownBy(() -> store.readRange("key", 2, 3)).isInstanceOf(StoreException.class);
    }

    private S3Client connectTo(String region) {
        return S3Client.connect(server.getUrl(), region, "key", "secret");
    }

    private List<RecordedRequest> getPuts() {
        return server.getRequests().stream()
                .filter(request -> request.method().equals("PUT"))
                .toList();
    }
}
