package dev.freshet.definitions.compile;

import static dev.freshet.definitions.TestCatalogs.POLLS;
import static dev.freshet.definitions.TestCatalogs.apply;
import static dev.freshet.definitions.TestCatalogs.compile;
import static dev.freshet.definitions.TestCatalogs.formatProblems;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.definitions.TestCatalogs;
import dev.freshet.model.bounds.Bounds;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.catalog.TableSource;
import dev.freshet.model.definition.Check;
import dev.freshet.model.schema.Column;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LibraryEditSelectorTest {
    private static final String UNITS =
            "CREATE MACRO to_bits(octets) AS octets * 8;\nCREATE MACRO is_sane(octets) AS octets >= 0;";
    private static final String STAGED =
            "/*--- view: true ---*/ SELECT polled, router, to_bits(octets) AS bits FROM polls";
    private static final String BITS =
            "/*---\ntime: polled\ncolumns: {Bits: Eight to an octet.}\n---*/\nSELECT polled, bits\nFROM staged";

    private static final Catalog CATALOG = apply(
            Catalog.EMPTY,
            "bits",
            BITS,
            "staged",
            STAGED,
            "units",
            UNITS,
            "polls",
            POLLS + "checks: {sane: {assert: is_sane(octets)}}",
            "routers",
            "SELECT DISTINCT router FROM polls",
            "recent",
            "view: FROM bits WHERE polled > now()");

    @Test
    void compilesTablesAgainstTheStoredTablesBehindViews() {
        assertThat(CATALOG.getTable("bits").sources())
                .containsExactly(new TableSource("polls", Bounds.same(), Optional.empty()));
        assertThat(CATALOG.getTable("bits").definition().getColumnDescriptions())
                .containsExactly(Map.entry("bits", "Eight to an octet."));
        assertThat(CATALOG.getLibrary().views().get("recent").columns())
                .extracting(Column::name)
                .containsExactly("polled", "bits");
    }

    @Test
    void rebuildsExactlyTheTablesWhoseExpansionChanges() {
        assertThat(listRebuilt(apply(CATALOG, "units", UNITS.replace("8", "10"))))
                .containsExactly("bits");
        assertThat(listRebuilt(apply(CATALOG, "staged", STAGED + " WHERE octets > 0")))
                .containsExactly("bits");

        Catalog withOtherCheck = apply(CATALOG, "units", "-- Units.\n" + UNITS.replace(">=", ">"));
        assertThat(listRebuilt(withOtherCheck)).isEmpty();
        assertThat(withOtherCheck.getTable("polls").definition().checks().get(0).constraint())
                .isEqualTo(new Check.Assertion("(octets > 0)"));
    }

    @Test
    void rebuildsRawTableWhoseExpressionUsesAnEditedMacro() {
        Catalog before = apply(
                CATALOG,
                "raw",
                "{files: a.csv, columns: {n: int, bits: {type: int, expr: to_bits(n), description: Bits.}}}");

        assertThat(apply(before, "units", UNITS.replace("8", "10"))
                        .getTable("raw")
                        .revision())
                .isGreaterThan(before.getTable("raw").revision());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
        units  | CREATE MACRO to_bits(a, b) AS a * b; CREATE MACRO is_sane(a) AS true | tables/units.sql:1: This change would break the view 'staged': The macro to_bits(a, b) is called without
        units  | CREATE MACRO to_bits(a) AS a * random(); CREATE MACRO is_sane(a) AS true | tables/units.sql:1: This change would break the table 'bits': random()
        units  | CREATE MACRO to_bits(a) AS a                                | tables/units.sql:1: This change would break the table 'polls'
        more   | \\n\\nCREATE MACRO to_bits(a) AS a                          | tables/more.sql:3: The macro to_bits() is also defined on line 1 of units.sql
        more   | CREATE MACRO f(a) AS a;\\nCREATE MACRO g(a) AS\\n a +\\nFROM  | tables/more.sql:4: The SQL does not parse
        more   | CREATE MACRO f(a) AS a;\\nCREATE MACRO g(a) AS g(a)         | tables/more.sql:2: Views and macros cannot be recursive: g() -> g()
        polls  | CREATE MACRO f(a) AS a                                      | tables/polls.sql:1: A table is named 'polls'
        staged | view: SELECT polled FROM polls                              | tables/staged.yaml:1: This change would break the table 'bits'
        staged | view: FROM staged                                           | tables/staged.yaml:1: Views and macros cannot be recursive
        staged | sql: SELECT nothing FROM polls                              | tables/staged.yaml:1: Referenced column "nothing"
        bits   | SELECT bits FROM staged                                     | tables/bits.sql:1: This change would break the view 'recent'
        bits   | /*--- time: polled ---*/\\nSELECT polled,\\nbitz FROM staged | tables/bits.sql:3: Referenced column "bitz"
        bits   | /*---\\ncolumns: {bitz: x}\\n---*/ FROM staged              | tables/bits.sql:2: `columns.bitz` names the column 'bitz'
        other  | FROM recent                                                 | tables/other.sql:1: now() is not allowed here
        other  | SELECT 1 AS a\\n/*--- time: a ---*/                         | tables/other.sql:2: A header must come before the query
        other  | {view: FROM polls, keep: 1d}                                | tables/other.yaml:1: `keep` is for stored tables
        other  | view: FROM system.tables                                    | tables/other.yaml:1: A view cannot read system.tables
        other  | /*--- materialized: view ---*/ FROM polls                   | tables/other.sql:1: Unknown key 'materialized'. A table with `sql` is stored
        """)
    void rejectsAnInvalidEditAndAppliesTheOthers(String name, String text, String problem) {
        CompilationResult result = compile(CATALOG, name, text.replace("\\n", "\n"), "unrelated", "SELECT 1 AS one");

        assertThat(formatProblems(result)).singleElement().asString().startsWith(problem);
        assertThat(result.library()).isEqualTo(CATALOG.getLibrary());
        assertThat(result.tables())
                .containsAll(CATALOG.getTables())
                .hasSize(CATALOG.getTables().size() + 1);
    }

    @Test
    void appliesAMacroAndItsCallersTogether() {
        Catalog next = apply(
                CATALOG,
                "units",
                UNITS.replace("to_bits(octets)", "to_bits(octets, unused)"),
                "staged",
                STAGED.replace("(octets)", "(octets, 0)"));

        assertThat(listRebuilt(next)).isEmpty();
    }

    @Test
    void turnsAViewIntoATableAndBack() {
        Catalog stored = apply(CATALOG, "staged", STAGED.replace("view: true", "time: polled"));
        assertThat(stored.getTable("bits").sources())
                .extracting(TableSource::name)
                .containsExactly("staged");
        assertThat(stored.getLibrary().views()).containsOnlyKeys("recent");

        Catalog restored = apply(stored, "staged", STAGED);
        assertThat(restored.findTable("staged")).isEmpty();
        assertThat(restored.getTable("bits").sql())
                .isEqualTo(CATALOG.getTable("bits").sql());
    }

    @Test
    void removesOnlyWhatNothingUses() {
        CompilationResult result = TestCatalogs.COMPILER.compile(
                CATALOG, List.of(), Map.of(), Set.of("recent", "staged"), ChangeValidator.NONE);

        assertThat(formatProblems(result))
                .singleElement()
                .asString()
                .contains("Removing 'staged' would break the table 'bits'");
        assertThat(result.library().views()).containsOnlyKeys("staged");
    }

    private static List<String> listRebuilt(Catalog next) {
        return next.getTables().stream()
                .filter(table -> table.revision() == next.getVersion())
                .map(Table::name)
                .toList();
    }
}
