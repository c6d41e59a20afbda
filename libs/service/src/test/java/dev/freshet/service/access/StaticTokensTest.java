package dev.freshet.service.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StaticTokensTest {
    private static final String TOKEN = "0123456789abcdef";

    @ParameterizedTest
    @ValueSource(strings = {"hunter2", "0123456789abcde", "two words 0123456789abcdef"})
    void rejectsWeakTokenWithoutQuotingIt(String token) {
        assertThatThrownBy(() -> new StaticTokens(Map.of(Roles.ADMIN, List.of(TOKEN, token)), Map.of()))
                .hasMessageContaining("FRESHET_TOKENS_ADMIN")
                .hasMessageNotContaining(token);
    }

    @Test
    void mergesRolesAndGroupsOfRepeatedToken() {
        StaticTokens tokens = new StaticTokens(
                Map.of(Roles.READER, List.of(TOKEN), Roles.FEEDER, List.of(TOKEN + "\n")),
                Map.of("noc", List.of(TOKEN)));

        User user = tokens.findUser(TOKEN).orElseThrow();
        assertThat(user.toIdentity().getRoles())
                .containsExactlyInAnyOrder(Roles.READER, Roles.FEEDER, Roles.GROUP_MEMBER);
        assertThat(user.groups()).containsExactly("noc");
        assertThat(tokens.findUser(TOKEN.toUpperCase(Locale.ROOT))).isEmpty();
    }
}
