package dev.freshet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testkit.ApiClient;
import dev.freshet.testkit.ApiResponse;
import dev.freshet.testkit.Await;
import dev.freshet.testkit.Server;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A server with tokens and an OIDC provider. */
class AccessIT {
    private static final String READER = "reader-0123456789abcdef";
    private static final String FEEDER = "feeder-0123456789abcdef";
    private static final String ADMIN = "admin-0123456789abcdef";
    private static final Map<String, String> QUERY = Map.of("sql", "SELECT 1");

    private static OidcProvider provider;
    private static Server server;
    private static ApiClient anonymous;

    @BeforeAll
    static void start() throws Exception {
        provider = new OidcProvider();
        server = new Server()
                .define("notes", "{files: 'notes/*.csv', columns: {note: text}, settle: 0s}")
                .withEnvironment(Map.of(
                        "FRESHET_TOKENS_READER",
                        "another-0123456789abcdef," + READER,
                        "FRESHET_TOKENS_FEEDER",
                        FEEDER,
                        "FRESHET_TOKENS_ADMIN",
                        ADMIN,
                        "FRESHET_OIDC_ISSUER",
                        provider.issuer(),
                        "FRESHET_OIDC_ROLES_CLAIM",
                        "realm_access/roles",
                        "FRESHET_OIDC_ROLE_PREFIX",
                        "freshet-"))
                .start();
        anonymous = server.api();

        // Only until the first token has been checked does the server need the provider to be up.
        provider.setDown(true);
        assertThat(queryWith(provider.sign(provider.createClaims("freshet-reader")))
                        .status())
                .isEqualTo(503);
        provider.setDown(false);
    }

    @AfterAll
    static void stop() {
        server.close();
        provider.close();
    }

    @Test
    void requiresTokenOnEveryEndpoint() {
        List<Endpoint> calls = Endpoint.listPublished(anonymous.withToken(READER), "notes");

        assertThat(calls).contains(new Endpoint("POST", "/v1/query"), new Endpoint("PUT", "/v1/definitions"));
        assertThat(calls)
                .allSatisfy(call -> assertThat(call.send(anonymous).status())
                        .as(call.toString())
                        .isEqualTo(401));
    }

    @Test
    void allowsAnonymousHealthChecksOnly() {
        assertThat(anonymous.get("/q/health/live").status()).isEqualTo(200);
        assertThat(anonymous.get("/q/openapi").status()).isEqualTo(401);
        assertThat(anonymous.get("/q/metrics").header("WWW-Authenticate")).isEqualTo("Bearer");
        assertThat(anonymous.get("/q/health/%2e%2e/metrics").status()).isEqualTo(401);
        assertThat(anonymous.withToken(FEEDER).get("/q/metrics").status()).isEqualTo(403);
        assertThat(anonymous
                        .withToken(READER)
                        .get("/q/metrics")
                        .requireSuccess()
                        .text())
                .contains("jvm_memory_used_bytes");
    }

    @Test
    void authorizesEachRole() {
        assertThat(isAllowed(READER)).containsExactly("query");
        assertThat(isAllowed(FEEDER)).containsExactly("land");
        assertThat(isAllowed(ADMIN)).containsExactly("land", "query", "resume");
    }

    @Test
    void rejectsUnknownToken() {
        ApiResponse refusal = queryWith(ADMIN + "x");

        assertThat(refusal.status()).isEqualTo(401);
        assertThat(refusal.header("Content-Type")).isEqualTo("application/problem+json");
        assertThat(refusal.json().get("code").asText()).isEqualTo("unauthenticated");
        assertThat(server.process().readLog()).doesNotContain(ADMIN);
    }

    @Test
    void readsRolesFromOidcToken() throws Exception {
        assertThat(isAllowed(provider.sign(provider.createClaims("freshet-reader", "freshet-feeder"))))
                .containsExactly("land", "query");
        assertThat(isAllowed(provider.sign(provider.createClaims("freshet-admin"))))
                .containsExactly("land", "query", "resume");
        assertThat(isAllowed(provider.sign(provider.createClaims("admin")))).isEmpty();
    }

    @Test
    void rejectsInvalidOidcTokens() throws Exception {
        Map<String, String> tokens = Map.of(
                "expired",
                        signModifiedClaims(claims -> claims.put(
                                "exp", Instant.now().minusSeconds(300).getEpochSecond())),
                "never expiring", signModifiedClaims(claims -> claims.remove("exp")),
                "not yet valid",
                        signModifiedClaims(claims ->
                                claims.put("nbf", Instant.now().plusSeconds(900).getEpochSecond())),
                "for another audience", signModifiedClaims(claims -> claims.put("aud", "billing")),
                "for no audience", signModifiedClaims(claims -> claims.remove("aud")),
                "of another issuer", signModifiedClaims(claims -> claims.put("iss", provider.issuer() + "/other")),
                "signed by another key",
                        provider.sign(provider.createClaims("freshet-admin"), OidcProvider.generateKeys()),
                "unsigned", provider.createUnsignedToken(provider.createClaims("freshet-admin")));

        assertThat(tokens)
                .allSatisfy((flaw, token) ->
                        assertThat(queryWith(token).status()).as(flaw).isEqualTo(401));
    }

    @Test
    void acceptsClientIdOnlyInPlaceOfMissingAudience() throws Exception {
        Consumer<Map<String, Object>> setClientId = claims -> claims.put("client_id", "freshet");

        assertThat(queryWith(signModifiedClaims(setClientId.andThen(claims -> claims.remove("aud"))))
                        .status())
                .isEqualTo(200);
        assertThat(queryWith(signModifiedClaims(setClientId.andThen(claims -> claims.put("aud", "billing"))))
                        .status())
                .isEqualTo(401);
    }

    @Test
    void namesBothIssuersWhenTheyDiffer() throws Exception {
        ApiResponse reply = queryWith(signModifiedClaims(claims -> claims.put("iss", provider.issuer() + "/")));

        assertThat(reply.json().get("detail").asText())
                .contains("'" + provider.issuer() + "/'", "'" + provider.issuer() + "'");
    }

    @Test
    void fetchesRotatedSigningKey() throws Exception {
        queryWith(provider.sign(provider.createClaims("freshet-reader"))).requireSuccess();
        provider.rotateKeys();
        String token = provider.sign(provider.createClaims("freshet-reader"));

        Await.untilAsserted(() -> assertThat(queryWith(token).status()).isEqualTo(200));
    }

    private static String signModifiedClaims(Consumer<Map<String, Object>> spoil) throws Exception {
        Map<String, Object> claims = provider.createClaims("freshet-admin");
        spoil.accept(claims);
        return provider.sign(claims);
    }

    private static ApiResponse queryWith(String token) {
        return anonymous.withToken(token).post("/v1/query", QUERY);
    }

    private static Set<String> isAllowed(String token) {
        ApiClient api = anonymous.withToken(token);
        Map<String, ApiResponse> replies = new TreeMap<>(Map.of(
                "query", api.post("/v1/query", QUERY),
                "land", api.put("/v1/feeds/notes/files/notes/a.csv", "note\nhello\n"),
                "resume", api.post("/v1/tables/notes/resume", "{}")));
        replies.values().removeIf(reply -> reply.status() == 403);
        replies.values().forEach(ApiResponse::requireSuccess);
        return replies.keySet();
    }
}
