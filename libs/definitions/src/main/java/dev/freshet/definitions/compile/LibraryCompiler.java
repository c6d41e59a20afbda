package dev.freshet.definitions.compile;

import dev.freshet.analyzer.analysis.OutputColumns;
import dev.freshet.analyzer.library.MacroFileParser;
import dev.freshet.analyzer.validation.SqlValidator;
import dev.freshet.analyzer.validation.ValidatedQuery;
import dev.freshet.definitions.yaml.DefinitionFile;
import dev.freshet.definitions.yaml.DefinitionParseResult;
import dev.freshet.definitions.yaml.DefinitionParser;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.catalog.DefinitionProblem;
import dev.freshet.model.catalog.MacroDefinition;
import dev.freshet.model.catalog.SqlLibrary;
import dev.freshet.model.catalog.ViewDefinition;
import dev.freshet.model.definition.Definition;
import dev.freshet.model.definition.Derivation;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.schema.Schema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Builds the views and macros of a catalog from their files, and validates them one at a time. */
final class LibraryCompiler {
    private static final Pattern SQL_POSITION = Pattern.compile(" \\(line (\\d+), column \\d+\\)$");

    private LibraryCompiler() {}

    static boolean isLibraryFile(DefinitionFile file) {
        return file.isMacroFile()
                || (file.text().contains(DefinitionParser.VIEW)
                        && DefinitionParser.parse(file) instanceof DefinitionParseResult.Valid parsed
                        && parsed.isView());
    }

    /**
     * {@code library} with the definitions of {@code files} added.
     *
     * @param onProblem receives a syntax error, or a macro whose name is in use
     */
    static SqlLibrary addFiles(SqlLibrary library, List<DefinitionFile> files, Consumer<DefinitionProblem> onProblem) {
        Map<String, ViewDefinition> views = new HashMap<>(library.views());
        Map<String, MacroDefinition> macros = new HashMap<>(library.macros());
        Map<String, String> macroFiles = new HashMap<>(library.macroFiles());
        for (DefinitionFile file : files) {
            if (!file.isMacroFile()) {
                Definition definition = parseView(file).definition();
                views.put(
                        file.table(),
                        new ViewDefinition(
                                file.table(),
                                file.text(),
                                ((Derivation) definition.origin()).sql(),
                                definition.description(),
                                definition.getColumnDescriptions(),
                                List.of(),
                                List.of()));
                continue;
            }
            macroFiles.put(file.table(), file.text());
            try {
                for (MacroDefinition macro : MacroFileParser.parse(file.table(), file.text())) {
                    MacroDefinition other = macros.putIfAbsent(macro.name(), macro);
                    if (other != null) {
                        onProblem.accept(file.createProblem(
                                macro.line(),
                                "The macro " + macro.name() + "() is also defined on line " + other.line() + " of "
                                        + other.file() + ".sql; remove one of them."));
                    }
                }
            } catch (FreshetException e) {
                onProblem.accept(locate(file, 1, e));
            }
        }
        return new SqlLibrary(views, macros, macroFiles);
    }

    /** The problems of the macros of {@code file}, which are in the library of {@code validator}. */
    static List<DefinitionProblem> validateMacros(SqlValidator validator, DefinitionFile file, Set<String> tableNames) {
        List<DefinitionProblem> problems = new ArrayList<>();
        for (MacroDefinition macro : MacroFileParser.parse(file.table(), file.text())) {
            try {
                validator.validateMacro(macro).requireTables(tableNames);
            } catch (FreshetException e) {
                problems.add(locate(file, macro.line(), e));
            }
        }
        return problems;
    }

    /** Validates the SQL of a view without its tables, or throws {@link InvalidDefinitionException}. */
    static ValidatedQuery validateView(SqlValidator validator, DefinitionFile file, ViewDefinition view) {
        return new ProblemCollector(parseView(file))
                .analyzeOrThrow("sql", view.sql(), () -> validator.validateView(view));
    }

    /** {@code view} with its columns and tables, or throws {@link InvalidDefinitionException}. */
    static ViewDefinition analyzeView(
            SqlSession session,
            SqlValidator validator,
            DefinitionFile file,
            ViewDefinition view,
            Map<String, Schema> schemas) {
        ValidatedQuery query = validateView(validator, file, view);
        DefinitionParseResult.Valid parsed = parseView(file);
        ProblemCollector problems = new ProblemCollector(parsed);
        Schema schema = Schema.EMPTY.evolve(
                problems.analyzeOrThrow("sql", view.sql(), () -> OutputColumns.describe(session, query, schemas)),
                Optional.empty());
        view.columnDescriptions()
                .keySet()
                .forEach(column -> problems.resolveColumn("columns." + column, column, schema));
        problems.throwIfAny();
        return view.withAnalysis(schema.columns(), query.getTables());
    }

    private static DefinitionParseResult.Valid parseView(DefinitionFile file) {
        return (DefinitionParseResult.Valid) DefinitionParser.parse(file);
    }

    /** {@code firstLine} is the line of {@code file} at which the SQL that {@code error} refers to starts. */
    private static DefinitionProblem locate(DefinitionFile file, int firstLine, FreshetException error) {
        Matcher position = SQL_POSITION.matcher(error.getMessage());
        return position.find()
                ? file.createProblem(firstLine + Integer.parseInt(position.group(1)) - 1, position.replaceFirst(""))
                : file.createProblem(firstLine, error.getMessage());
    }
}
