package dev.freshet.service.wiring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.service.settings.S3Settings;
import dev.freshet.store.object.ObjectStore;
import dev.freshet.store.object.S3Client;
import dev.freshet.store.object.S3Location;
import dev.freshet.store.object.S3Store;
import dev.freshet.store.object.StoreException;
import dev.freshet.testkit.StubServer;
import dev.freshet.testkit.StubServer.RecordedRequest;
import dev.freshet.testkit.StubServer.StubResponse;
import io.smallrye.config.PropertiesConfigSource;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One loopback server stands in for S3, STS and the metadata service. Every provider is given its address. */
class S3CredentialsTest {
    private static final String STS_RESPONSE = """
        <AssumeRoleWithWebIdentityResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/">
        <AssumeRoleWithWebIdentityResult><Credentials><AccessKeyId>sts-key</AccessKeyId>
        <SecretAccessKey>secret</SecretAccessKey><SessionToken>sts-token</SessionToken>
        <Expiration>2001-01-01T00:00:00Z</Expiration></Credentials></AssumeRoleWithWebIdentityResult>
        </AssumeRoleWithWebIdentityResponse>""";

    private static final String METADATA_RESPONSE = """
        {"Code": "Success", "AccessKeyId": "instance-key", "SecretAccessKey": "secret", "Token": "instance-token",
         "Expiration": "2999-01-01T00:00:00Z"}""";

    private final StubServer server = new StubServer(S3CredentialsTest::respondTo);

    @TempDir
    Path directory;

    @AfterEach
    void stopServer() {
        server.close();
    }

    @Test
    void sendsSessionToken() throws Exception {
        openStore(Map.of("access-key", "static-key", "secret-key", "secret", "session-token", "static-token"));
        assertSignedWith("static-key", "static-token");
    }

    @Test
    void triesNoOtherSourceWhenKeysAreMissing() {
        assertThatThrownBy(() -> openStore(Map.of())).hasMessageContaining("AWS_ACCESS_KEY_ID");
        assertThat(server.getRequests()).isEmpty();
    }

    @Test
    void exchangesCurrentWebIdentityTokenWhenCredentialsExpire() throws Exception {
        Path tokenFile = Files.writeString(directory.resolve("token"), "first\n");
        try (S3Client client = connect(Map.of(
                "credentials", "web-identity", "role-arn", "role", "web-identity-token-file", tokenFile.toString()))) {
            ObjectStore store = new S3Store(client, new S3Location("bucket", ""));
            Files.writeString(tokenFile, "rotated");
            store.list("");
            assertSignedWith("sts-key", "sts-token");
            assertThat(server.getRequests())
                    .map(RecordedRequest::uri)
                    .filteredOn(uri -> uri.contains("RoleArn=role"))
                    .anyMatch(uri -> uri.contains("WebIdentityToken=first"))
                    .anyMatch(uri -> uri.contains("WebIdentityToken=rotated"));

            Files.delete(tokenFile);
            assertThatThrownBy(() -> store.read("key"))
                    .isInstanceOf(StoreException.class)
                    .hasMessageContaining(tokenFile.toString());
            assertThatThrownBy(() -> store.list("")).isInstanceOf(StoreException.class);
        }
    }

    @Test
    void fetchesInstanceProfile() throws Exception {
        openStore(Map.of("credentials", "instance"));
        assertSignedWith("instance-key", "instance-token");
    }

    private void openStore(Map<String, String> values) throws Exception {
        try (S3Client client = connect(values)) {
            new S3Store(client, new S3Location("bucket", ""));
        }
    }

    private S3Client connect(Map<String, String> values) {
        SmallRyeConfigBuilder config = new SmallRyeConfigBuilder()
                .addDefaultInterceptors()
                .withMapping(S3Settings.class)
                .withDefaultValue("freshet.s3.credentials-endpoint", server.getUrl());
        values.forEach((name, value) ->
                config.withSources(new PropertiesConfigSource(Map.of("freshet.s3." + name, value), name, 100)));
        S3Settings settings = config.build().getConfigMapping(S3Settings.class);
        assertThat(settings.credentialsEndpoint()).contains(server.getUrl());
        return S3Client.connect(server.getUrl(), settings.region(), S3Credentials.createProvider(settings));
    }

    private void assertSignedWith(String accessKey, String sessionToken) {
        assertThat(server.getRequests())
                .filteredOn(request -> request.uri().startsWith("/bucket"))
                .isNotEmpty()
                .allSatisfy(request -> {
                    assertThat(request.headers().get("authorization")).contains("Credential=" + accessKey + "/");
                    assertThat(request.headers()).containsEntry("x-amz-security-token", sessionToken);
                });
    }

    private static StubResponse respondTo(RecordedRequest request) {
        if (request.uri().startsWith("/bucket")) {
            return StubResponse.ofS3Listing();
        }
        return new StubResponse(
                200,
                request.uri().contains("AssumeRoleWithWebIdentity")
                        ? STS_RESPONSE
                        : request.uri().endsWith("/profile") ? METADATA_RESPONSE : "profile");
    }
}
