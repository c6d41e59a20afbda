package dev.freshet.service.access;

import com.google.common.collect.Maps;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.runtime.Threads;
import dev.freshet.service.settings.AccessSettings;
import io.quarkus.runtime.Startup;
import io.quarkus.security.identity.AuthenticationRequestContext;
import io.quarkus.security.identity.IdentityProvider;
import io.quarkus.security.identity.SecurityIdentity;
import io.quarkus.security.identity.request.TokenAuthenticationRequest;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** Authenticates a static token or an OIDC access token. It does not depend on the protocol that carried the token. */
@Startup
@Singleton
public final class TokenIdentityProvider implements IdentityProvider<TokenAuthenticationRequest> {
    private static final int OIDC_THREAD_COUNT = 4;

    private final StaticTokens staticTokens;
    private final Optional<OidcTokenVerifier> oidc;

    /** Separate from the worker pool, so that a slow OIDC provider cannot block other requests. */
    private final Executor oidcExecutor = Executors.newFixedThreadPool(OIDC_THREAD_COUNT, Threads.named("oidc"));

    TokenIdentityProvider(AccessSettings settings, @ConfigProperty(name = "quarkus.http.host") String host) {
        staticTokens = new StaticTokens(
                Map.of(
                        Roles.READER,
                        settings.readerTokens().orElse(List.of()),
                        Roles.FEEDER,
                        settings.feederTokens().orElse(List.of()),
                        Roles.ADMIN,
                        settings.adminTokens().orElse(List.of())),
                Maps.transformValues(settings.groups(), AccessSettings.GroupSettings::tokens));
        OidcTokenVerifier.ClaimMapping mapping = new OidcTokenVerifier.ClaimMapping(
                settings.rolesClaim(), settings.rolePrefix().orElse(""), settings.groupsClaim());
        oidc = settings.issuer().map(issuer -> new OidcTokenVerifier(issuer, settings.audience(), mapping));
        if (!requiresToken() && !LoopbackPolicy.isLoopbackName(host)) {
            throw new FreshetException(
                    ErrorCode.BAD_CONFIGURATION,
                    "Listening on " + host
                            + " would open the warehouse to the network; set FRESHET_TOKENS_ADMIN or FRESHET_OIDC_ISSUER, or listen on 127.0.0.1.");
        }
    }

    /** False if no credential is configured: then the server listens on loopback, and every caller is {@link User#LOCAL_ADMIN}. */
    public boolean requiresToken() {
        return !staticTokens.isEmpty() || oidc.isPresent();
    }

    @Override
    public Class<TokenAuthenticationRequest> getRequestType() {
        return TokenAuthenticationRequest.class;
    }

    /** Fails with a {@link FreshetException} that names the cause. */
    @Override
    public Uni<SecurityIdentity> authenticate(
            TokenAuthenticationRequest request, AuthenticationRequestContext context) {
        String token = request.getToken().getToken();
        Uni<User> user = staticTokens
                .findUser(token)
                .map(found -> Uni.createFrom().item(found))
                .or(() -> oidc.map(verifier ->
                        Uni.createFrom().item(() -> verifier.verify(token)).runSubscriptionOn(oidcExecutor)))
                .orElseGet(() -> Uni.createFrom()
                        .failure(new FreshetException(ErrorCode.UNAUTHENTICATED, "The token is not valid.")));
        return user.map(User::toIdentity);
    }
}
