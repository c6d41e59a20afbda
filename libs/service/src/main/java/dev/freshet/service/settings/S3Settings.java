package dev.freshet.service.settings;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithName;
import java.nio.file.Path;
import java.util.Optional;

/** The S3 server behind every {@code s3://} location. */
@ConfigMapping(prefix = "freshet.s3")
public interface S3Settings {
    /** The server's address, such as {@code https://minio.example.org:9000}. */
    @WithName("endpoint")
    Optional<String> endpoint();

    /** The region that requests are signed for. */
    @WithName("region")
    @WithDefault("${AWS_REGION:us-east-1}")
    String region();

    /** The source of credentials: {@code keys}, {@code web-identity} or {@code instance}. No other source is tried. */
    @WithName("credentials")
    @WithDefault("keys")
    CredentialSource credentials();

    /** The address of STS for {@code web-identity}, or of the metadata service for {@code instance}, if it is not Amazon's. */
    @WithName("credentials-endpoint")
    Optional<String> credentialsEndpoint();

    /** The access key, for {@code keys}. */
    @WithName("access-key")
    @WithDefault("${AWS_ACCESS_KEY_ID:}")
    Optional<String> accessKey();

    /** The secret key, for {@code keys}. */
    @WithName("secret-key")
    @WithDefault("${AWS_SECRET_ACCESS_KEY:}")
    Optional<String> secretKey();

    /** The session token of temporary {@code keys}. */
    @WithName("session-token")
    @WithDefault("${AWS_SESSION_TOKEN:}")
    Optional<String> sessionToken();

    /** The role that {@code web-identity} assumes. */
    @WithName("role-arn")
    @WithDefault("${AWS_ROLE_ARN:}")
    Optional<String> roleArn();

    /** The file with the token for {@code web-identity}. It is read again whenever the credentials expire. */
    @WithName("web-identity-token-file")
    @WithDefault("${AWS_WEB_IDENTITY_TOKEN_FILE:}")
    Optional<Path> webIdentityTokenFile();

    enum CredentialSource {
        KEYS,
        WEB_IDENTITY,
        INSTANCE
    }
}
