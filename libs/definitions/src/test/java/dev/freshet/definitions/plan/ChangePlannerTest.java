package dev.freshet.definitions.plan;

import static dev.freshet.definitions.TestCatalogs.HOURLY;
import static dev.freshet.definitions.TestCatalogs.POLLS;
import static dev.freshet.definitions.TestCatalogs.apply;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.freshet.definitions.TestCatalogs;
import dev.freshet.definitions.compile.ChangeValidator;
import dev.freshet.definitions.compile.CompilationResult;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.FileRecordIndex;
import dev.freshet.model.directory.OperatorState;
import dev.freshet.model.directory.SourceVector;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Ten days of polls have been summed by the hour and the day, and the first eight days of polls have expired. */
class ChangePlannerTest {
    private static final Instant START = Instant.parse("2025-01-01T00:00:00Z");
    private static final Catalog LEVELS = apply(TestCatalogs.createThreeLevels(), "polls", POLLS + "keep: 2d");

    private static Instant getDay(int number) {
        return START.plus(Duration.ofDays(number));
    }

    private static final DataLossValidator LOSS_VALIDATOR = new DataLossValidator(
            LEVELS, ChangePlannerTest::createDirectory, directory -> FileRecordIndex.EMPTY, path -> true);

    private static Directory createDirectory(Table table) {
        Directory empty = Directory.empty(table.id());
        if (LEVELS.findTableById(table.id()).isEmpty()) {
            return empty;
        }
        Table stored = LEVELS.getTable(table.name());
        int first = table.name().equals("polls") ? 8 : 0;
        List<DataObject> objects = IntStream.range(first, 10)
                .mapToObj(i -> new DataObject(
                        DataObject.createKey(table.id(), 0),
                        new TimeRange(getDay(i), getDay(i + 1)),
                        100,
                        1_000,
                        0,
                        "",
                        Map.of()))
                .toList();
        List<Change> changes = List.of(
                new Change.BeginRevision(stored.revision(), stored.schema()),
                new Change.ReplaceObjects(List.of(), objects),
                new Change.Expire(first == 0 ? Times.BEGINNING : getDay(first)));
        return empty.apply(new Commit(1, "writer", getDay(10), Commit.Kind.LOAD, changes, Optional.empty()));
    }

    private static Directory createDirectoryWithState(Table table) {
        DataObject object =
                new DataObject(DataObject.createKey(table.id(), 1), TimeRange.ALL, 1_200, 34_000, 0, "", Map.of());
        OperatorState state = new OperatorState(
                "fingerprint", SourceVector.EMPTY, TimeRanges.ALL, Map.of(), List.of(List.of(object)));
        return createDirectory(table)
                .apply(new Commit(
                        2,
                        "writer",
                        getDay(10),
                        Commit.Kind.LOAD,
                        List.of(new Change.SetState(state)),
                        Optional.empty()));
    }

    private static ChangePlan plan(String table, String yaml) {
        return new ChangePlanner(LOSS_VALIDATOR, apply(LEVELS, table, yaml), TestCatalogs.ENGINE).plan(Set.of(table));
    }

    @Test
    void reportsRecomputedAndFrozenRangesForNewColumn() {
        ChangePlan plan = plan("hourly", HOURLY.replace("router,", "router, max(octets) AS peak,"));

        assertThat(plan.tables())
                .extracting(
                        ChangePlan.TableChange::name,
                        ChangePlan.TableChange::action,
                        ChangePlan.TableChange::reasons,
                        ChangePlan.TableChange::loss)
                .containsExactly(
                        tuple("hourly", ChangePlan.Action.REBUILD, List.of("sql", "columns"), Optional.empty()),
                        tuple("daily", ChangePlan.Action.FOLLOW, List.of(), Optional.empty()));
        assertThat(plan.tables().get(0).work())
                .contains(new ChangePlan.WorkEstimate(
                        Optional.of(new TimeRange(getDay(8), getDay(10))), 48, 0, 200, 2_000));
        assertThat(plan.tables().get(0).frozen()).containsExactly(new TimeRange(getDay(0), getDay(8)));
    }

    @Test
    void plansNoWorkForSettings() {
        assertThat(plan("hourly", HOURLY + "priority: 5").tables())
                .extracting(ChangePlan.TableChange::action, ChangePlan.TableChange::work)
                .containsExactly(tuple(ChangePlan.Action.UPDATE, Optional.empty()));
        assertThat(plan("hourly", HOURLY).tables()).isEmpty();
    }

    @Test
    void reportsStateSizeOfChangedAndFollowingTables() {
        DataLossValidator validator = new DataLossValidator(
                LEVELS, ChangePlannerTest::createDirectoryWithState, directory -> FileRecordIndex.EMPTY, path -> true);
        Catalog next = apply(LEVELS, "hourly", HOURLY.replace("router,", "router, max(octets) AS peak,"));

        assertThat(new ChangePlanner(validator, next, TestCatalogs.ENGINE)
                        .plan(Set.of("hourly"))
                        .tables())
                .hasSize(2)
                .allSatisfy(change ->
                        assertThat(change.notes()).contains("Its state has 1,200 rows in 34,000 bytes at present."));
    }

    @Test
    void reportsMaintenanceByKey() {
        ChangePlan plan = plan(
                "steps",
                "{sql: 'SELECT polled, octets - lag(octets) OVER (ORDER BY polled) AS step FROM polls', time: polled}");

        assertThat(plan.tables().get(0).notes())
                .satisfiesExactly(
                        method -> assertThat(method).contains("maintained by key", "a window of neighbouring rows"),
                        expired -> assertThat(expired).contains("computed from those that remain"));
    }

    @Test
    void reportsUnboundedConstructAndBlockedKeep() {
        ChangePlan plan = plan("steps", """
                sql: SELECT polled, octets - lag(octets) OVER (ORDER BY polled, router COLLATE nocase) AS step FROM polls
                time: polled
                """);

        assertThat(plan.tables().get(0).notes())
                .satisfiesExactly(
                        bounds -> assertThat(bounds)
                                .contains("lag()", "cannot be maintained by key, because of COLLATE")
                                .doesNotContain("`reads"),
                        keep -> assertThat(keep).contains("`keep` expires nothing"),
                        expired -> assertThat(expired).contains("computed from those that remain"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            router,              | router AS device,                                     | column 'router'
            sum(octets)          | sum(octets)::INT                                      | column 'octets'
            time: slot           | description: timeless                                 | starts empty
            sum(octets)          | sum(octets) + (SELECT count(*) FROM polls)            | from what remains
            """)
    void rejectsLossOfFrozenRowsOrValues(String old, String changed, String cause) {
        ChangeValidator changeValidator = LOSS_VALIDATOR.toChangeValidator();

        CompilationResult compiled =
                TestCatalogs.compile(LEVELS, changeValidator, "hourly", HOURLY.replace(old, changed));

        assertThat(TestCatalogs.formatProblems(compiled))
                .singleElement()
                .asString()
                .contains(cause, "2025-01-01", "--force");
        assertThat(compiled.tables()).isEqualTo(LEVELS.getTables());
    }

    @Test
    void rejectsReplacingNonEmptyRawTable() {
        assertThat(plan("polls", POLLS.replace("time: polled", ""))
                        .tables()
                        .get(0)
                        .loss())
                .hasValueSatisfying(loss -> assertThat(loss).contains("200 rows"));
    }

    @Test
    void allowsAnyChangeWithoutFrozenRanges() {
        assertThat(plan("daily", "sql: SELECT count(*) AS hours FROM hourly")
                        .tables()
                        .get(0)
                        .loss())
                .isEmpty();
    }

    @Test
    void plansRenameWithoutWork() {
        assertThat(plan("by_day", TestCatalogs.DAILY + "renamed_from: daily").tables())
                .extracting(ChangePlan.TableChange::action, ChangePlan.TableChange::work, ChangePlan.TableChange::notes)
                .containsExactly(
                        tuple(ChangePlan.Action.UPDATE, Optional.empty(), List.of("It is renamed from 'daily'.")));
        assertThat(plan("by_day", TestCatalogs.DAILY + "renamed_from: dialy")
                        .tables()
                        .get(0)
                        .notes())
                .anyMatch(note -> note.contains("'dialy', which is not a table"));
    }

    @Test
    void reportsDropLossOnlyForFrozenRows() {
        assertThat(LOSS_VALIDATOR.findDropLoss(LEVELS.getTable("hourly")))
                .hasValueSatisfying(loss -> assertThat(loss).contains("up to 800 rows"));
        assertThat(LOSS_VALIDATOR.findDropLoss(LEVELS.getTable("daily"))).isEmpty();
    }

    @Test
    void requiresForceForKeepThatExpiresFrozenRows() {
        CompilationResult compiled =
                TestCatalogs.compile(LEVELS, LOSS_VALIDATOR.toChangeValidator(), "hourly", HOURLY + "keep: 3d");

        assertThat(TestCatalogs.formatProblems(compiled))
                .singleElement()
                .asString()
                .contains("`keep: 3d` would delete up to 700 rows of 'hourly'", "--force");
    }
}
