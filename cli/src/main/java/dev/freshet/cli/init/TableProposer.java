package dev.freshet.cli.init;

import dev.freshet.analyzer.parse.ReservedWords;
import dev.freshet.engine.Sql;
import dev.freshet.formats.FeedFile;
import dev.freshet.formats.sample.FileStructure;
import dev.freshet.formats.sample.SampleReader;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.FilePattern;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Proposes a raw table by reading its samples with every column as text, and inferring the types from the values. */
record TableProposer(SampleEngine engine, Optional<String> encoding, Optional<DateOrder> order) {
    /** The keys of {@code csv} that are tried if the samples do not follow RFC 4180. */
    private static final List<Map<String, Object>> QUOTING_VARIANTS =
            List.of(Map.of("escape", "\\"), Map.of("quote", ""));

    private static final Predicate<String> IS_TIME_OF_DAY =
            Pattern.compile("\\d\\d?:\\d\\d(:\\d\\d(\\.\\d+)?)?").asMatchPredicate();

    ProposedTable proposeTable(SampleSet set, String pattern, List<FeedFile> samples) {
        FileStructure structure = set.getStructure();
        List<ProposedColumn> untyped = set.getSourceNames().entrySet().stream()
                .map(column -> ProposedColumn.ofText(column.getKey(), List.copyOf(column.getValue())))
                .toList();
        Map<String, Object> options = new LinkedHashMap<>(structure.csvOptions());
        boolean hasTextFields =
                structure.format() == Feed.FileFormat.CSV || structure.format() == Feed.FileFormat.LINES;
        encoding.filter(name -> hasTextFields).ifPresent(name -> options.put("encoding", name));
        if (structure.format() == Feed.FileFormat.CSV) {
            options.putAll(detectQuoting(new ProposedTable("*", structure, options, untyped), samples));
        }
        SampleReader reader = engine.createReader();
        Map<String, Map<String, Long>> values = reader.countValues(
                engine.compile(new ProposedTable("*", structure, options, untyped).toYaml()), samples);
        boolean decimalComma = hasTextFields
                && values.values().stream().anyMatch(counts -> TypeInferrer.showsDecimalComma(counts.keySet()));
        if (decimalComma) {
            options.put("decimal", ",");
        }
        TypeInferrer inferrer =
                new TypeInferrer(reader, order, hasTextFields ? TypeInferrer.NULL_TOKENS : Set.of(), decimalComma);
        Set<String> reservedWords = ReservedWords.load(reader.session());
        List<ProposedColumn> columns = new ArrayList<>();
        for (ProposedColumn column : untyped) {
            ProposedColumn typed = inferrer.inferColumn(
                    column.name(),
                    column.from(),
                    set.getDeclaredType(Set.copyOf(column.from())),
                    values.getOrDefault(column.name(), Map.of()));
            columns.add(
                    reservedWords.contains(column.name())
                            ? typed.withNote("a reserved word of SQL, so queries write it \"" + column.name() + "\"")
                            : typed);
        }
        combineDateAndTime(columns, values, pattern).ifPresent(columns::add);
        return new ProposedTable(pattern, structure, options, columns);
    }

    /** Returns the variant that rejects the fewest records, if that is fewer than without it. */
    private Map<String, Object> detectQuoting(ProposedTable table, List<FeedFile> samples) {
        Map<String, Object> best = Map.of();
        SampleReader.TrialResult bestResult = runTrial(table, best, samples);
        for (Map<String, Object> variant : QUOTING_VARIANTS) {
            if (bestResult.rejected() > 0 || !bestResult.errors().isEmpty()) {
                SampleReader.TrialResult result = runTrial(table, variant, samples);
                if (result.rows() > bestResult.rows()
                        && result.rejected() == 0
                        && result.errors().size() <= bestResult.errors().size()) {
                    best = variant;
                    bestResult = result;
                }
            }
        }
        return best;
    }

    private SampleReader.TrialResult runTrial(
            ProposedTable table, Map<String, Object> variant, List<FeedFile> samples) {
        Map<String, Object> options = new LinkedHashMap<>(table.csvOptions());
        options.putAll(variant);
        return engine.createReader()
                .runTrial(
                        engine.compile(new ProposedTable("*", table.structure(), options, table.columns()).toYaml()),
                        samples);
    }

    /** W3C logs, among others, have the date and the time of day in separate fields. */
    private static Optional<ProposedColumn> combineDateAndTime(
            List<ProposedColumn> columns, Map<String, Map<String, Long>> values, String pattern) {
        if (columns.stream().anyMatch(column -> column.type().equals("timestamp") && column.complete())) {
            return Optional.empty();
        }
        Set<String> usedNames = Stream.concat(
                        columns.stream().map(ProposedColumn::name),
                        FilePattern.parse(pattern).getCaptureNames().stream())
                .collect(Collectors.toCollection(HashSet::new));
        for (int index = 1; index < columns.size(); index++) {
            ProposedColumn date = columns.get(index - 1);
            ProposedColumn time = columns.get(index);
            if (date.type().equals("date")
                    && date.complete()
                    && time.complete()
                    && values.getOrDefault(time.name(), Map.of()).keySet().stream()
                            .filter(value -> !value.isEmpty())
                            .allMatch(IS_TIME_OF_DAY)) {
                String expr = Sql.quoteIdentifier(date.name()) + " || ' ' || " + Sql.quoteIdentifier(time.name());
                return Optional.of(new ProposedColumn(
                        IdentifierGenerator.makeUnique("logged_at", usedNames),
                        List.of(),
                        "timestamp",
                        List.of(),
                        Optional.of(expr.replaceAll("\"(date|time)\"", "$1")),
                        true,
                        Set.of(),
                        Optional.empty()));
            }
        }
        return Optional.empty();
    }
}
