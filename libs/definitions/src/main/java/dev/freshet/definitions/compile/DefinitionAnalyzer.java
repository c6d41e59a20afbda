package dev.freshet.definitions.compile;

import dev.freshet.analyzer.analysis.OutputColumns;
import dev.freshet.analyzer.validation.SqlValidator;
import dev.freshet.checks.compiler.CheckCompiler;
import dev.freshet.definitions.yaml.DefinitionFile;
import dev.freshet.definitions.yaml.DefinitionParseResult;
import dev.freshet.definitions.yaml.DefinitionParser;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.catalog.TableSource;
import dev.freshet.model.definition.Check;
import dev.freshet.model.definition.Derivation;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.schema.Schema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Determines the columns and sources of single definitions, or throws {@code InvalidDefinitionException}. Results are
 * cached.
 */
final class DefinitionAnalyzer {
    /** The result of analysing a definition against its sources' schemas. The schema's field ids are provisional. */
    record TableAnalysis(Schema schema, List<TableSource> sources) {}

    private record AnalysisKey(DefinitionFile file, Map<String, Schema> sources) {}

    private final Map<DefinitionFile, DraftDefinition> drafts = new HashMap<>();
    private final Map<AnalysisKey, TableAnalysis> analyses = new HashMap<>();
    private final SqlSession session;
    private final SqlValidator validator;

    DefinitionAnalyzer(SqlSession session, SqlValidator validator) {
        this.session = session;
        this.validator = validator;
    }

    DraftDefinition getDraft(DefinitionFile file) {
        return drafts.computeIfAbsent(file, this::parseDraft);
    }

    /**
     * Analyses a draft.
     *
     * @param sources the columns of all other tables that it reads
     */
    TableAnalysis analyze(DraftDefinition draft, Map<String, Schema> sources) {
        return analyses.computeIfAbsent(new AnalysisKey(draft.parsed().file(), sources), key -> {
            ProblemCollector problems = new ProblemCollector(draft.parsed());
            TableAnalysis analysis = draft.getDefinition().origin() instanceof Feed feed
                    ? new TableAnalysis(
                            new RawTableAnalyzer(session, validator, problems).analyze(feed, draft.getDefinition()),
                            List.of())
                    : new DerivedTableAnalyzer(session, draft, problems).analyze(sources);
            draft.getDefinition().index().forEach(column -> problems.resolveColumn("index", column, analysis.schema()));
            draft.getDefinition()
                    .getColumnDescriptions()
                    .keySet()
                    .forEach(column -> problems.resolveColumn("columns." + column, column, analysis.schema()));
            draft.getDefinition()
                    .correlate()
                    .keySet()
                    .forEach(column -> problems.resolveTimeColumn("correlate." + column, column, analysis.schema()));
            validateGrants(draft, analysis.schema(), problems);
            problems.throwIfAny();
            return analysis;
        });
    }

    private void validateGrants(DraftDefinition draft, Schema schema, ProblemCollector problems) {
        draft.getDefinition().getGrants().forEach((group, condition) -> {
            String key = "grants." + group;
            problems.tryAnalyze(key, condition, () -> {
                        String select = "SELECT "
                                + validator.validateExpression(condition).sql() + " AS granted FROM source";
                        return Objects.requireNonNull(OutputColumns.describe(
                                        session, validator.validateDefinition(select), Map.of("source", schema))
                                .get("granted"));
                    })
                    .filter(type -> !type.equals("BOOLEAN"))
                    .ifPresent(type ->
                            problems.add(key, "`" + key + "` must be true or a condition, and is " + type + "."));
        });
    }

    /**
     * Throws {@code InvalidDefinitionException} if a check of {@code draft} does not compile against {@code tables}.
     */
    void validateChecks(DraftDefinition draft, Map<String, Table> tables) {
        List<Check> checks = draft.getDefinition().checks();
        if (checks.isEmpty()) {
            return;
        }
        ProblemCollector problems = new ProblemCollector(draft.parsed());
        if (draft.getDefinition().origin() instanceof Feed feed && !feed.load()) {
            problems.add("checks", "A table with `load: false` stores no rows, so it can have no checks.");
        }
        Map<String, Schema> schemas = tables.values().stream().collect(Collectors.toMap(Table::name, Table::schema));
        for (Check check : checks) {
            problems.tryAnalyze(
                    "checks." + check.name(),
                    "",
                    () -> new CheckCompiler(validator)
                            .compile(session, draft.parsed().file().table(), check, schemas));
        }
        problems.throwIfAny();
    }

    private DraftDefinition parseDraft(DefinitionFile file) {
        DefinitionParseResult parseResult = DefinitionParser.parse(file, validator::expandMacros);
        if (!(parseResult instanceof DefinitionParseResult.Valid parsed)) {
            throw new InvalidDefinitionException(((DefinitionParseResult.Invalid) parseResult).problems());
        }
        if (!(parsed.definition().origin() instanceof Derivation derivation)) {
            return new DraftDefinition(parsed, Optional.empty());
        }
        String key = derivation.members().isEmpty() ? "sql" : "merge";
        return new DraftDefinition(
                parsed,
                Optional.of(new ProblemCollector(parsed)
                        .analyzeOrThrow(key, derivation.sql(), () -> validator.validateDefinition(derivation.sql()))));
    }
}
