package dev.freshet.service.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OidcTokenVerifierTest {
    private static final OidcTokenVerifier.ClaimMapping MAPPING =
            new OidcTokenVerifier.ClaimMapping("https://example.org/roles", "", Optional.of("access/groups"));

    @ParameterizedTest
    @ValueSource(strings = {"http://login.invalid", "http://localhost.login.invalid", "login.invalid"})
    void rejectsIssuerWithoutTls(String issuer) {
        assertThatThrownBy(() -> new OidcTokenVerifier(URI.create(issuer), "freshet", MAPPING))
                .hasMessageContaining("https");
    }

    @Test
    void readsClaimsByWholeNameAndByPath() {
        JsonNode claims = new ObjectMapper()
                .valueToTree(Map.of(
                        "sub",
                        "7",
                        "https://example.org/roles",
                        List.of("feeder", "other"),
                        "access",
                        Map.of("groups", "noc billing")));

        assertThat(MAPPING.toUser(claims))
                .isEqualTo(new User("oidc:7", Set.of(Roles.FEEDER), Set.of("noc", "billing")));
    }
}
