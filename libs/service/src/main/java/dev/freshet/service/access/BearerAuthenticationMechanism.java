package dev.freshet.service.access;

import io.quarkus.security.credential.TokenCredential;
import io.quarkus.security.identity.IdentityProviderManager;
import io.quarkus.security.identity.SecurityIdentity;
import io.quarkus.security.identity.request.AuthenticationRequest;
import io.quarkus.security.identity.request.TokenAuthenticationRequest;
import io.quarkus.vertx.http.runtime.security.ChallengeData;
import io.quarkus.vertx.http.runtime.security.HttpAuthenticationMechanism;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Authenticates the bearer token of an HTTP request. Quarkus would respond to a failure with an empty body, so a failure
 * leaves the request anonymous and is recorded for {@link AccessFilter}, which responds with its cause.
 */
@Singleton
final class BearerAuthenticationMechanism implements HttpAuthenticationMechanism {
    static final String FAILURE_KEY = "freshet.authentication-failure";
    private static final Pattern BEARER = Pattern.compile("(?i)Bearer +(\\S+)");

    private final TokenIdentityProvider tokens;

    BearerAuthenticationMechanism(TokenIdentityProvider tokens) {
        this.tokens = tokens;
    }

    @Override
    public Uni<SecurityIdentity> authenticate(RoutingContext request, IdentityProviderManager providers) {
        Context context = request.vertx().getOrCreateContext();
        return Uni.createFrom()
                .deferred(() -> identify(request.request(), providers))
                .emitOn(task -> {
                    if (Context.isOnEventLoopThread()) {
                        task.run();
                    } else {
                        context.runOnContext(unused -> task.run());
                    }
                })
                .onFailure()
                .invoke(failure -> request.put(FAILURE_KEY, failure))
                .onFailure()
                .recoverWithNull();
    }

    @Override
    public Uni<ChallengeData> getChallenge(RoutingContext request) {
        return Uni.createFrom().item(new ChallengeData(401, "WWW-Authenticate", "Bearer"));
    }

    @Override
    public Set<Class<? extends AuthenticationRequest>> getCredentialTypes() {
        return Set.of(TokenAuthenticationRequest.class);
    }

    private Uni<SecurityIdentity> identify(HttpServerRequest request, IdentityProviderManager providers) {
        if (!tokens.requiresToken()) {
            LoopbackPolicy.requireLocalRequest(request.authority(), request.getHeader(HttpHeaders.ORIGIN));
            return Uni.createFrom().item(User.LOCAL_ADMIN.toIdentity());
        }
        Matcher bearer = BEARER.matcher(Objects.requireNonNullElse(request.getHeader(HttpHeaders.AUTHORIZATION), ""));
        return bearer.matches()
                ? providers.authenticate(new TokenAuthenticationRequest(new TokenCredential(bearer.group(1), "bearer")))
                : Uni.createFrom().nullItem();
    }
}
