package dev.freshet.definitions.yaml;

import dev.freshet.model.catalog.DefinitionProblem;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions.FlowStyle;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * One YAML text during parsing. It collects every problem, and the line of every key so that later analysis can report
 * locations. The text is only composed into nodes: no tag constructs an object.
 */
final class YamlDocument {
    static final String TOO_LONG_MESSAGE =
            "A definition may have at most " + DefinitionFile.MAX_LENGTH / 1024 + " KiB.";

    private static final int MAX_DEPTH = 12;
    private static final int MAX_PROBLEM_COUNT = 50;

    private final DefinitionFile file;
    private final List<DefinitionProblem> problems = new ArrayList<>();
    private final Map<String, Integer> lines = new HashMap<>();

    /** The keys whose values are SQL expressions. */
    private static final Pattern SQL_EXPRESSION_KEY = Pattern.compile(
            "where|delete_when|columns\\..+\\.expr|checks\\..+\\.(?:assert|where|having|key|group|by|fd\\.from|fd\\.to|references\\.columns)");

    private final UnaryOperator<String> macroExpander;

    YamlDocument(DefinitionFile file) {
        this(file, sql -> sql);
    }

    YamlDocument(DefinitionFile file, UnaryOperator<String> macroExpander) {
        this.file = file;
        this.macroExpander = macroExpander;
    }

    /** The text of {@code key}, with its macros expanded if it is an SQL expression. */
    String expandMacros(String key, String text) {
        return SQL_EXPRESSION_KEY.matcher(key).matches() ? macroExpander.apply(text) : text;
    }

    /** The root node, unless the text is not valid YAML. */
    Optional<YamlValue> parseRoot() {
        if (file.text().length() > DefinitionFile.MAX_LENGTH) {
            reportProblem(1, TOO_LONG_MESSAGE);
            return Optional.empty();
        }
        LoaderOptions options = new LoaderOptions();
        options.setNestingDepthLimit(MAX_DEPTH);
        // JSON may be indented with tabs, which YAML forbids.
        Optional<SqlFile> sqlFile =
                Optional.of(file.text()).filter(DefinitionFile::isSql).map(SqlFile::split);
        String text = sqlFile.map(SqlFile::header)
                .orElseGet(() -> file.text().startsWith("{") ? file.text().replaceAll("(?m)^\t+", " ") : file.text());
        try {
            Node node = new Yaml(options).compose(new StringReader(text));
            if (sqlFile.isPresent()) {
                return addQuery(node, sqlFile.get()).map(root -> new YamlValue(this, "", 1, root));
            }
            if (node != null) {
                return Optional.of(new YamlValue(this, "", 1, node));
            }
            reportProblem(1, "The definition is empty.");
        } catch (MarkedYAMLException e) {
            reportProblem(getLine(e.getProblemMark()), describeSyntaxError(e));
        } catch (YAMLException e) {
            reportProblem(1, "This is not valid YAML: " + e.getMessage() + ".");
        }
        return Optional.empty();
    }

    /** The header of a SQL file, with the query as the value of {@code sql} or {@code view} on line 0. */
    private Optional<Node> addQuery(@Nullable Node header, SqlFile sqlFile) {
        sqlFile.findStrayHeaderLine()
                .ifPresent(line -> reportProblem(line, "A header must come before the query, and end with ---*/."));
        if (header != null && !(header instanceof MappingNode)) {
            reportProblem(getLine(header.getStartMark()), "The header must be a map of keys to values.");
            return Optional.empty();
        }
        List<NodeTuple> entries = new ArrayList<>();
        String queryKey = "sql";
        for (NodeTuple entry : header instanceof MappingNode mapping ? mapping.getValue() : List.<NodeTuple>of()) {
            if (!(entry.getKeyNode() instanceof ScalarNode key && key.getValue().equals("view"))) {
                entries.add(entry);
            } else if (new YamlValue(this, "view", getLine(key.getStartMark()), entry.getValueNode())
                    .asBoolean()
                    .orElse(false)) {
                queryKey = "view";
            }
        }
        Mark start = new Mark(file.path(), 0, -1, 0, new int[0], 0);
        entries.add(
                0,
                new NodeTuple(
                        new ScalarNode(Tag.STR, queryKey, start, start, ScalarStyle.PLAIN),
                        new ScalarNode(Tag.STR, sqlFile.query(), start, start, ScalarStyle.LITERAL)));
        return Optional.of(new MappingNode(Tag.MAP, entries, FlowStyle.BLOCK));
    }

    void reportProblem(int line, String message) {
        if (problems.size() < MAX_PROBLEM_COUNT && !problems.contains(file.createProblem(line, message))) {
            problems.add(file.createProblem(line, message));
        }
    }

    void recordLine(String key, int line) {
        lines.put(key, line);
    }

    List<DefinitionProblem> getProblems() {
        return problems.stream()
                .sorted(Comparator.comparingInt(DefinitionProblem::line))
                .toList();
    }

    Map<String, Integer> getLines() {
        return lines;
    }

    static int getLine(Mark mark) {
        return mark.getLine() + 1;
    }

    private static String describeSyntaxError(MarkedYAMLException error) {
        String context = error.getContext() == null || error.getContextMark() == null
                ? ""
                : ", " + error.getContext() + " on line " + getLine(error.getContextMark());
        return "This is not valid YAML: " + error.getProblem().strip() + context
                + ". Text that starts with * or {, or holds ': ' or a backslash, needs single quotes.";
    }
}
