package dev.freshet.definitions.yaml;

import dev.freshet.model.catalog.DefinitionProblem;
import dev.freshet.model.definition.Definition;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The outcome of reading a definition's text. */
public sealed interface DefinitionParseResult {
    /**
     * A definition with valid keys and values. Its SQL has not been validated.
     *
     * @param isView whether it defines a view, whose query is that of the definition's derivation
     * @param lines by key; 0 for the query of a SQL file
     */
    record Valid(
            DefinitionFile file,
            Definition definition,
            Optional<String> renamedFrom,
            boolean isView,
            Map<String, Integer> lines)
            implements DefinitionParseResult {
        private static final Pattern SQL_POSITION = Pattern.compile(" \\(line (\\d+), column \\d+\\)$");
        private static final Pattern QUOTED_NAME = Pattern.compile("(?:[Cc]olumn|name|named|table) \"?(\\w+)[\"\\s]");

        /** Column names are matched in any case. */
        private int findLine(String key) {
            return lines.getOrDefault(
                    key,
                    lines.entrySet().stream()
                            .filter(entry -> entry.getKey().equalsIgnoreCase(key))
                            .map(Map.Entry::getValue)
                            .findFirst()
                            .orElse(1));
        }

        /** A problem at the line of a key, such as {@code columns.cpu.expr}. */
        public DefinitionProblem createProblem(String key, String message) {
            return file.createProblem(findLine(key), message);
        }

        /**
         * A problem in the SQL under {@code key}: at the position in {@code message}, or else at the first line with
         * the name that it quotes.
         */
        public DefinitionProblem createSqlProblem(String key, String sql, String message) {
            int keyLine = lines.getOrDefault(key, 1);
            boolean isBlockScalar = keyLine == 0
                    || file.text().lines().skip(keyLine - 1L).limit(1).anyMatch(line -> line.matches(".*: +\\|.*"));
            if (!isBlockScalar) {
                return file.createProblem(keyLine, message);
            }
            Matcher position = SQL_POSITION.matcher(message);
            if (position.find()) {
                return file.createProblem(keyLine + Integer.parseInt(position.group(1)), position.replaceFirst(""));
            }
            Matcher name = QUOTED_NAME.matcher(message);
            Pattern word = Pattern.compile(name.find() ? "(?i)\\b" + name.group(1) + "\\b" : "\\A\\z");
            long before = sql.lines().takeWhile(word.asPredicate().negate()).count();
            return file.createProblem(keyLine + (before < sql.lines().count() ? (int) before + 1 : 0), message);
        }
    }

    /** Every problem of the text, sorted by line. */
    record Invalid(List<DefinitionProblem> problems) implements DefinitionParseResult {}
}
