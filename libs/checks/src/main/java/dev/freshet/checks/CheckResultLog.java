package dev.freshet.checks;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Directory;
import dev.freshet.store.Warehouse;
import dev.freshet.store.format.ConditionalLog;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The stored state and results of one table's checks. Each evaluation appends a numbered round with create-if-absent,
 * so results commit together with the cursor. Stateless and thread-safe.
 *
 * <p>Old rounds are merged into archives, so that finding the newest takes one short listing.
 */
public final class CheckResultLog {
    private static final int ROUNDS_PER_ARCHIVE = 32;
    private static final int MAX_ARCHIVE_COUNT = 200;

    /** The results of one evaluation, and the state after it. */
    public record Round(
            @JsonProperty("number") long number,
            @JsonProperty("standing") TableCheckState state,
            @JsonProperty("results") List<CheckResult> results) {}

    record Archive(@JsonProperty("results") List<CheckResult> results) {}

    private final Warehouse warehouse;
    private final Table table;
    private final ConditionalLog<Round> rounds;
    private final ConditionalLog<Archive> archives;

    public CheckResultLog(Warehouse warehouse, Table table) {
        this.warehouse = warehouse;
        this.table = table;
        this.rounds = new ConditionalLog<>(warehouse.getStore(), getKeyPrefix(table) + "rounds/", Round.class);
        this.archives = new ConditionalLog<>(warehouse.getStore(), getKeyPrefix(table) + "archives/", Archive.class);
    }

    /** The prefix of every key that the quality service stores for {@code table}. */
    public static String getKeyPrefix(Table table) {
        return "tables/" + table.id() + "/quality/";
    }

    public Round fetchLatest() {
        long last = rounds.findLastNumber();
        return last == 0
                ? new Round(0, TableCheckState.INITIAL, List.of())
                : rounds.read(last).orElseGet(this::fetchLatest);
    }

    /**
     * The outcome for one table version. For a table without checks, it sends no store request.
     *
     * @param directory a version of the log, not the readable version that it points to
     */
    public CheckOutcome fetchOutcome(Catalog catalog, Directory directory) {
        RuleSet rules = RuleSet.of(table);
        if (rules.isEmpty() && directory.marks().releasedVersion().isEmpty()) {
            return new CheckOutcome.Checked();
        }
        List<Directory> references = rules.findReferencedTables(catalog).stream()
                .map(warehouse::fetchReadable)
                .toList();
        TableCheckState state = fetchLatest().state();
        return state.getOutcome(table, directory, warehouse.getLog(table).fetchLatest(), references);
    }

    /** Appends the round after {@code before}. Returns false if another replica appended it first. */
    public boolean append(Round before, TableCheckState state, List<CheckResult> results) {
        Round round = new Round(before.number() + 1, state, results);
        if (!rounds.append(round.number(), round)) {
            return false;
        }
        if (round.number() % ROUNDS_PER_ARCHIVE == 0) {
            archiveBefore(round.number());
        }
        return true;
    }

    /** The retained results, newest first. Archives are read lazily. */
    public Stream<CheckResult> streamResults() {
        // Rounds are read first, so a round that is archived concurrently is found in its archive.
        List<CheckResult> recent = readResults(rounds.listNumbers());
        Stream<List<CheckResult>> archived = archives.listNumbers().descendingSet().stream()
                .map(number -> archives.read(number).map(Archive::results).orElse(List.of()));
        Set<String> seen = new HashSet<>();
        return Stream.concat(Stream.of(recent), archived)
                .flatMap(CheckResultLog::reverseResults)
                .filter(result -> seen.add(result.id()));
    }

    private static Stream<CheckResult> reverseResults(List<CheckResult> results) {
        return IntStream.rangeClosed(1, results.size()).mapToObj(back -> results.get(results.size() - back));
    }

    private void archiveBefore(long number) {
        SortedSet<Long> old = rounds.listNumbers().headSet(number);
        archives.create(number, new Archive(readResults(old)));
        old.forEach(rounds::delete);
        archives.listNumbers().descendingSet().stream().skip(MAX_ARCHIVE_COUNT).forEach(archives::delete);
    }

    private List<CheckResult> readResults(Collection<Long> numbers) {
        return numbers.stream()
                .flatMap(number -> rounds.read(number).stream())
                .flatMap(round -> round.results().stream())
                .toList();
    }
}
