package dev.freshet.service.wiring;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.service.settings.S3Settings;
import dev.freshet.store.object.FileErrors;
import io.minio.credentials.IamAwsProvider;
import io.minio.credentials.Jwt;
import io.minio.credentials.Provider;
import io.minio.credentials.StaticProvider;
import io.minio.credentials.WebIdentityProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.ProviderException;
import java.util.Optional;

/** Creates the one credential provider that {@code freshet.s3.credentials} selects. */
final class S3Credentials {
    private static final String ROLE_SESSION_NAME = "freshet";

    private S3Credentials() {}

    /** It makes no request; the provider fetches credentials at first use, and again when they expire. */
    static Provider createProvider(S3Settings settings) {
        return switch (settings.credentials()) {
            case KEYS ->
                new StaticProvider(
                        requireSetting(settings.accessKey(), "AWS_ACCESS_KEY_ID"),
                        requireSetting(settings.secretKey(), "AWS_SECRET_ACCESS_KEY"),
                        settings.sessionToken().orElse(null));
            case WEB_IDENTITY -> {
                Path tokenFile = requireSetting(settings.webIdentityTokenFile(), "AWS_WEB_IDENTITY_TOKEN_FILE");
                yield new WebIdentityProvider(
                        () -> readToken(tokenFile),
                        settings.credentialsEndpoint().orElse("https://sts." + settings.region() + ".amazonaws.com"),
                        null,
                        null,
                        requireSetting(settings.roleArn(), "AWS_ROLE_ARN"),
                        ROLE_SESSION_NAME,
                        null);
            }
            case INSTANCE -> new IamAwsProvider(settings.credentialsEndpoint().orElse(null), null);
        };
    }

    static <T> T requireSetting(Optional<T> setting, String name) {
        return setting.orElseThrow(() ->
                new FreshetException(ErrorCode.BAD_CONFIGURATION, "An s3:// location needs " + name + " to be set."));
    }

    private static Jwt readToken(Path file) {
        try {
            return new Jwt(Files.readString(file).strip(), 0);
        } catch (IOException e) {
            throw new ProviderException("cannot read the web identity token: " + FileErrors.describeError(e), e);
        }
    }
}
