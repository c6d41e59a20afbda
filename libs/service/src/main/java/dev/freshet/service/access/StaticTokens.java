package dev.freshet.service.access;

import com.google.common.collect.Sets;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** The tokens in the settings. They are looked up by digest, so the lookup time does not depend on their text. */
final class StaticTokens {
    private static final Pattern VALID_TOKEN = Pattern.compile("[\\p{Graph}]{16,}");
    private static final int NAME_DIGITS = 12;

    private final Map<HashCode, User> users = new HashMap<>();

    StaticTokens(Map<String, List<String>> tokensByRole, Map<String, List<String>> tokensByGroup) {
        tokensByRole.forEach((role, tokens) ->
                tokens.forEach(token -> add("FRESHET_TOKENS_" + role, token.strip(), Set.of(role), Set.of())));
        tokensByGroup.forEach((group, tokens) -> tokens.forEach(
                token -> add("FRESHET_GROUPS_" + group + "_TOKENS", token.strip(), Set.of(), Set.of(group))));
    }

    boolean isEmpty() {
        return users.isEmpty();
    }

    Optional<User> findUser(String token) {
        return Optional.ofNullable(users.get(digest(token)));
    }

    private void add(String variable, String token, Set<String> roles, Set<String> groups) {
        if (!VALID_TOKEN.matcher(token).matches()) {
            throw new FreshetException(
                    ErrorCode.BAD_CONFIGURATION,
                    "A token in " + variable.toUpperCase(Locale.ROOT)
                            + " is too short or has a space; each needs 16 or more ASCII characters, as 'openssl rand -hex 24' gives.");
        }
        HashCode digest = digest(token);
        users.merge(
                digest,
                new User("token:" + digest.toString().substring(0, NAME_DIGITS), roles, groups),
                (existing, added) -> new User(
                        existing.name(),
                        Set.copyOf(Sets.union(existing.roles(), roles)),
                        Set.copyOf(Sets.union(existing.groups(), groups))));
    }

    private static HashCode digest(String token) {
        return Hashing.sha256().hashString(token, StandardCharsets.UTF_8);
    }
}
