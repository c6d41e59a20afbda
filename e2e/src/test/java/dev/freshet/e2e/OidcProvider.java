package dev.freshet.e2e;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.interfaces.RSAPublicKey;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/** An OpenID Connect provider on loopback. It signs with the JDK alone, so it shares no code with the verifier. */
final class OidcProvider implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final AtomicReference<KeyPair> keys = new AtomicReference<>(generateKeys());
    private final AtomicBoolean down = new AtomicBoolean();

    OidcProvider() throws IOException, GeneralSecurityException {
        serve("/.well-known/openid-configuration", () -> Map.of("issuer", issuer(), "jwks_uri", issuer() + "/keys"));
        serve("/keys", () -> {
            RSAPublicKey key = (RSAPublicKey) keys.get().getPublic();
            return Map.of(
                    "keys",
                    List.of(Map.of(
                            "kty", "RSA",
                            "kid", keyId(),
                            "n", encodeBase64(key.getModulus().toByteArray()),
                            "e", encodeBase64(key.getPublicExponent().toByteArray()))));
        });
        server.start();
    }

    static KeyPair generateKeys() throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(2048);
        return generator.generateKeyPair();
    }

    String issuer() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    void rotateKeys() throws GeneralSecurityException {
        keys.set(generateKeys());
    }

    void setDown(boolean isDown) {
        down.set(isDown);
    }

    /** The claims of a valid token, for a test to spoil. */
    Map<String, Object> createClaims(String... roles) {
        return new HashMap<>(Map.of(
                "iss", issuer(),
                "aud", "freshet",
                "sub", "someone",
                "exp", Instant.now().plus(Duration.ofHours(1)).getEpochSecond(),
                "realm_access", Map.of("roles", List.of(roles))));
    }

    String sign(Map<String, Object> claims) throws IOException, GeneralSecurityException {
        return sign(claims, keys.get());
    }

    String sign(Map<String, Object> claims, KeyPair signer) throws IOException, GeneralSecurityException {
        String content = content("RS256", claims);
        Signature signature = Signature.getInstance("SHA256withRSA");
        signature.initSign(signer.getPrivate());
        signature.update(content.getBytes(StandardCharsets.US_ASCII));
        return content + "." + encodeBase64(signature.sign());
    }

    String createUnsignedToken(Map<String, Object> claims) throws IOException {
        return content("none", claims) + ".";
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private String content(String algorithm, Map<String, Object> claims) throws IOException {
        return encodeBase64(JSON.writeValueAsBytes(Map.of("alg", algorithm, "kid", keyId()))) + "."
                + encodeBase64(JSON.writeValueAsBytes(claims));
    }

    private String keyId() {
        return Integer.toHexString(keys.get().getPublic().hashCode());
    }

    private void serve(String path, Supplier<Object> document) {
        server.createContext(path, exchange -> {
            try (exchange) {
                byte[] body = JSON.writeValueAsBytes(document.get());
                exchange.sendResponseHeaders(down.get() ? 503 : 200, body.length);
                exchange.getResponseBody().write(body);
            }
        });
    }

    private static String encodeBase64(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }
}
