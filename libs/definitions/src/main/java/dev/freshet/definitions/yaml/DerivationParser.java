package dev.freshet.definitions.yaml;

import dev.freshet.engine.Sql;
import dev.freshet.model.bounds.Bounds;
import dev.freshet.model.definition.Derivation;
import dev.freshet.model.definition.RefreshPolicy;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads the keys of a derived or merge table. */
final class DerivationParser {
    static final List<String> KEYS = List.of("sql", "merge", "reads", "refresh");

    private DerivationParser() {}

    static Derivation parseDerivation(YamlMapping keys) {
        List<String> members =
                keys.get("merge").map(DerivationParser::parseMembers).orElse(List.of());
        Map<String, Bounds.Shift> reads = new LinkedHashMap<>();
        keys.get("reads")
                .ifPresent(value -> new YamlMapping(value)
                        .parseEntries((source, bounds) -> parseBounds(bounds))
                        .forEach((source, bounds) -> reads.put(source.toLowerCase(Locale.ROOT), bounds)));
        return new Derivation(
                keys.getText("sql")
                        .or(() -> keys.getText(DefinitionParser.VIEW))
                        .orElseGet(() -> buildUnionSql(members)),
                members,
                reads,
                keys.get("refresh").flatMap(DerivationParser::parseRefresh).orElse(new RefreshPolicy.Eager()));
    }

    private static List<String> parseMembers(YamlValue value) {
        List<String> members = value.asNonEmptyTexts().stream()
                .map(member -> member.toLowerCase(Locale.ROOT))
                .toList();
        if (Set.copyOf(members).size() < members.size()) {
            value.reject("names a table twice.");
        }
        return members;
    }

    private static String buildUnionSql(List<String> members) {
        return members.stream()
                .map(member -> "SELECT * FROM " + Sql.quoteIdentifier(member))
                .collect(Collectors.joining(" UNION ALL BY NAME "));
    }

    private static Optional<Bounds.Shift> parseBounds(YamlValue value) {
        YamlMapping keys = new YamlMapping(value).allowOnly(DefinitionParser.DISTANCE_KEYS);
        Optional<Duration> before = keys.get("before").flatMap(DerivationParser::parseSide);
        Optional<Duration> after = keys.get("after").flatMap(DerivationParser::parseSide);
        return before.isPresent()
                        && after.isPresent()
                        && before.get().plus(after.get()).isNegative()
                ? value.reject("ends before it starts.")
                : Optional.of(new Bounds.Shift(before, after));
    }

    private static Optional<Duration> parseSide(YamlValue value) {
        return value.asText().filter(text -> !text.equals("all")).flatMap(text -> value.asSignedDuration());
    }

    private static Optional<RefreshPolicy> parseRefresh(YamlValue value) {
        return value.asText()
                .flatMap(text -> Character.isDigit(text.charAt(0))
                        ? value.asPositiveDuration().<RefreshPolicy>map(RefreshPolicy.Periodic::new)
                        : switch (text) {
                            case "eager" -> Optional.of(new RefreshPolicy.Eager());
                            case "safe" -> Optional.of(new RefreshPolicy.Safe());
                            default ->
                                value.reject("must be eager, safe or a duration such as 5m, not '" + text + "'.");
                        });
    }
}
