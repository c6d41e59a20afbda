package dev.freshet.definitions.yaml;

import dev.freshet.model.catalog.DefinitionProblem;
import dev.freshet.model.definition.Check;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads a quality check, in a definition or on its own. */
public final class CheckParser {
    static final List<String> KINDS = List.of("fd", "key", "group", "references", "assert");
    static final List<String> KEYS = Stream.concat(
                    KINDS.stream(), Stream.of("having", "tableau", "where", "confidence", "by", "on_fail"))
            .toList();
    static final List<String> DEPENDENCY_KEYS = List.of("from", "to", "tableau");
    static final List<String> INCLUSION_KEYS = List.of("columns", "table", "to");

    private CheckParser() {}

    /**
     * Parses one check from YAML or JSON, without validating its SQL. Throws {@code invalid_check} with every problem.
     */
    public static Check parse(String name, String text) {
        return parseStandalone("check", DefinitionFile.of(name, text), value -> parseCheck(name, value));
    }

    /** As {@link #parse}, for one pattern of a tableau. */
    public static Map<String, Check.PatternTerm> parsePattern(String text) {
        return parseStandalone("pattern", DefinitionFile.of("pattern", text), CheckParser::parsePatternValue);
    }

    private static <T> T parseStandalone(String key, DefinitionFile file, Function<YamlValue, Optional<T>> reader) {
        YamlDocument document = new YamlDocument(file);
        Optional<T> result =
                document.parseRoot().flatMap(root -> reader.apply(new YamlValue(document, key, 1, root.node())));
        if (!document.getProblems().isEmpty()) {
            throw new FreshetException(
                    ErrorCode.INVALID_CHECK,
                    document.getProblems().stream()
                            .map(DefinitionProblem::message)
                            .collect(Collectors.joining(" ")));
        }
        return result.orElseThrow();
    }

    static Optional<Check> parseCheck(String name, YamlValue value) {
        YamlMapping keys = new YamlMapping(value).allowOnly(KEYS);
        Optional<Check.Constraint> constraint = keys.requireOneOf(KINDS).flatMap(kind -> parseConstraint(kind, keys));
        Optional<String> where = keys.getText("where");
        double confidence = keys.get("confidence")
                .flatMap(number -> number.asNumber(minimum -> minimum >= 0 && minimum <= 1, "a number from 0 to 1"))
                .orElse(1.0);
        List<String> by = keys.getTexts("by");
        Check.OnFail onFail = keys.get("on_fail")
                .flatMap(action -> action.asEnum(Check.OnFail.class))
                .orElse(Check.OnFail.ALERT);
        return constraint.map(parsed -> new Check(name, parsed, where, confidence, by, onFail));
    }

    private static Optional<Check.Constraint> parseConstraint(String kind, YamlMapping keys) {
        if (!kind.equals("group")) {
            keys.forbidKeys(List.of("having"), "needs `group`.");
        }
        if (!kind.equals("fd")) {
            keys.forbidKeys(List.of("tableau"), "needs `fd`.");
        }
        YamlValue value = keys.get(kind).orElseThrow();
        return switch (kind) {
            case "fd" -> Optional.of(parseDependency(new YamlMapping(value).allowOnly(DEPENDENCY_KEYS), keys));
            case "key" -> Optional.of(new Check.UniqueKey(value.asNonEmptyTexts()));
            case "group" -> {
                List<String> group = value.asTexts();
                yield keys.getRequired("having")
                        .flatMap(YamlValue::asText)
                        .map(having -> new Check.GroupCondition(group, having));
            }
            case "references" -> parseInclusion(value);
            default -> value.asText().map(Check.Assertion::new);
        };
    }

    /** The tableau may be a key of {@code fd} or of the check. */
    private static Check.FunctionalDependency parseDependency(YamlMapping keys, YamlMapping check) {
        return new Check.FunctionalDependency(
                keys.getRequired("from").map(YamlValue::asTexts).orElse(List.of()),
                keys.getRequired("to").map(YamlValue::asNonEmptyTexts).orElse(List.of()),
                Stream.concat(keys.get("tableau").stream(), check.get("tableau").stream())
                        .flatMap(tableau -> tableau.asList(CheckParser::parsePatternValue).stream())
                        .toList());
    }

    private static Optional<Map<String, Check.PatternTerm>> parsePatternValue(YamlValue value) {
        return Optional.of(new YamlMapping(value).parseEntries((column, constant) -> parseTerm(constant)));
    }

    private static Optional<Check.PatternTerm> parseTerm(YamlValue constant) {
        if (constant.isScalar()) {
            return constant.isNull()
                    ? Optional.of(new Check.PatternTerm.Null())
                    : constant.asLiteral().map(Check.PatternTerm.Equal::new);
        }
        YamlMapping range = new YamlMapping(constant).allowOnly(List.of("from", "to"));
        Optional<String> to = range.getRequired("to").flatMap(YamlValue::asLiteral);
        return range.getRequired("from")
                .flatMap(YamlValue::asLiteral)
                .flatMap(from -> to.map(end -> new Check.PatternTerm.Between(from, end)));
    }

    private static Optional<Check.Constraint> parseInclusion(YamlValue value) {
        YamlMapping keys = new YamlMapping(value).allowOnly(INCLUSION_KEYS);
        List<String> columns =
                keys.getRequired("columns").map(YamlValue::asNonEmptyTexts).orElse(List.of());
        List<String> to = keys.get("to").map(YamlValue::asNonEmptyTexts).orElse(columns);
        if (to.size() != columns.size()) {
            value.reject("must have as many columns in `to` as in `columns`.");
        }
        return keys.getRequired("table")
                .flatMap(YamlValue::asText)
                .map(table -> new Check.Inclusion(columns, table.toLowerCase(Locale.ROOT), to));
    }
}
