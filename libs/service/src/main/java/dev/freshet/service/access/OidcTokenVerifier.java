package dev.freshet.service.access;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Splitter;
import com.google.common.base.Suppliers;
import com.google.common.base.Throwables;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jose4j.http.Get;
import org.jose4j.jwa.AlgorithmConstraints.ConstraintType;
import org.jose4j.jwk.HttpsJwks;
import org.jose4j.jwt.consumer.InvalidJwtException;
import org.jose4j.jwt.consumer.JwtConsumer;
import org.jose4j.jwt.consumer.JwtConsumerBuilder;
import org.jose4j.keys.resolvers.HttpsJwksVerificationKeyResolver;

/**
 * Verifies the signed access tokens of one OpenID Connect provider. It fetches the provider's keys for the first token
 * and for a token with an unknown key id, so a call may block.
 */
final class OidcTokenVerifier {
    private static final System.Logger LOG = System.getLogger(OidcTokenVerifier.class.getName());
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    private static final Duration CLOCK_SKEW = Duration.ofSeconds(30);
    private static final Duration KEY_RETENTION_ON_ERROR = Duration.ofMinutes(1);
    private static final String[] PUBLIC_KEY_ALGORITHMS = {
        "RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"
    };

    /** Which claims of a token give its roles and groups. */
    record ClaimMapping(String rolesClaim, String rolePrefix, Optional<String> groupsClaim) {
        User toUser(JsonNode claims) {
            Set<String> roleNames = readNames(claims, rolesClaim);
            return new User(
                    "oidc:" + claims.path("sub").asText(),
                    Roles.ASSIGNABLE.stream()
                            .filter(role -> roleNames.contains(rolePrefix + role))
                            .collect(Collectors.toSet()),
                    groupsClaim.map(claim -> readNames(claims, claim)).orElse(Set.of()));
        }

        /** {@code name} is a claim's whole name, which may be a URL as with Auth0, or else a path of nested claims. */
        private static Set<String> readNames(JsonNode claims, String name) {
            JsonNode claim = claims.has(name) ? claims.path(name) : claims.at("/" + name);
            Stream<String> names = claim.isArray()
                    ? claim.valueStream().map(JsonNode::asText)
                    : Splitter.on(' ').omitEmptyStrings().splitToStream(claim.asText(""));
            return names.collect(Collectors.toSet());
        }
    }

    private final URI issuer;
    private final String audience;
    private final ClaimMapping mapping;
    private final Supplier<JwtConsumer> verifier = Suppliers.memoize(this::createVerifier);

    OidcTokenVerifier(URI issuer, String audience, ClaimMapping mapping) {
        if (!isSecureUri(issuer)) {
            throw new FreshetException(
                    ErrorCode.BAD_CONFIGURATION,
                    "FRESHET_OIDC_ISSUER must be an https address, unless it is on loopback.");
        }
        this.issuer = issuer;
        this.audience = audience;
        this.mapping = mapping;
    }

    /** Returns the token's user, or throws {@code unauthenticated}. */
    User verify(String token) {
        JsonNode claims;
        try {
            claims = JSON.valueToTree(verifier.get().processToClaims(token).getClaimsMap());
        } catch (InvalidJwtException e) {
            if (Throwables.getCausalChain(e).stream().anyMatch(IOException.class::isInstance)) {
                throw createUnavailableError(Throwables.getRootCause(e).toString());
            }
            throw createRejection(describeRejection(e));
        }
        // Cognito's access tokens have no aud claim; their client_id has the same purpose.
        JsonNode audiences = claims.has("aud") ? claims.path("aud") : claims.path("client_id");
        if (Stream.concat(Stream.of(audiences), audiences.valueStream())
                .noneMatch(value -> audience.equals(value.textValue()))) {
            throw createRejection("is not for the audience '" + audience + "'");
        }
        return mapping.toUser(claims);
    }

    private String describeRejection(InvalidJwtException rejection) {
        Object actualIssuer =
                rejection.getJwtContext() == null || rejection.getJwtContext().getJwtClaims() == null
                        ? null
                        : rejection.getJwtContext().getJwtClaims().getClaimValue("iss");
        if (actualIssuer != null && !actualIssuer.equals(issuer.toString())) {
            return "has the issuer '" + actualIssuer + "', but freshet.oidc.issuer is '" + issuer + "'";
        }
        return rejection.hasExpired() ? "has expired" : "is not valid";
    }

    private static FreshetException createRejection(String cause) {
        return new FreshetException(ErrorCode.UNAUTHENTICATED, "The token " + cause + ".");
    }

    private JwtConsumer createVerifier() {
        Get http = new Get();
        http.setConnectTimeout((int) TIMEOUT.toMillis());
        http.setReadTimeout((int) TIMEOUT.toMillis());
        http.setRetries(0);
        HttpsJwks keys = new HttpsJwks(discoverJwksUri(http).toString());
        keys.setSimpleHttpGet(http);
        keys.setRetainCacheOnErrorDuration(KEY_RETENTION_ON_ERROR.toSeconds());
        return new JwtConsumerBuilder()
                .setVerificationKeyResolver(new HttpsJwksVerificationKeyResolver(keys))
                .setJwsAlgorithmConstraints(ConstraintType.PERMIT, PUBLIC_KEY_ALGORITHMS)
                .setExpectedIssuer(issuer.toString())
                .setSkipDefaultAudienceValidation()
                .setRequireExpirationTime()
                .setAllowedClockSkewInSeconds((int) CLOCK_SKEW.toSeconds())
                .build();
    }

    private URI discoverJwksUri(Get http) {
        try {
            String address = issuer.toString().replaceFirst("/$", "") + "/.well-known/openid-configuration";
            JsonNode metadata = JSON.readTree(http.get(address).getBody());
            URI keys = URI.create(metadata.path("jwks_uri").asText());
            if (!metadata.path("issuer").asText().equals(issuer.toString()) || !isSecureUri(keys)) {
                throw createUnavailableError("its discovery document has the issuer " + metadata.path("issuer")
                        + " and the jwks_uri " + keys);
            }
            return keys;
        } catch (IOException | IllegalArgumentException e) {
            throw createUnavailableError(e.toString());
        }
    }

    private FreshetException createUnavailableError(String cause) {
        LOG.log(System.Logger.Level.WARNING, "The OIDC provider " + issuer + " cannot be used: " + cause);
        return new FreshetException(
                ErrorCode.SERVICE_UNAVAILABLE,
                "The token cannot be verified, because the keys of freshet.oidc.issuer cannot be fetched; the server's log has the cause.");
    }

    private static boolean isSecureUri(URI address) {
        return "https".equals(address.getScheme())
                || ("http".equals(address.getScheme()) && LoopbackPolicy.isLoopbackName(address.getHost()));
    }
}
