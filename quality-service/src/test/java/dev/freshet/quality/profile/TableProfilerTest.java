package dev.freshet.quality.profile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.freshet.quality.CheckFixture;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TableProfilerTest {
    private final CheckFixture fixture = new CheckFixture();

    @AfterEach
    void close() {
        fixture.close();
    }

    @Test
    void proposesHospitalDependenciesWithExactCounts() {
        fixture.createTable("t", CheckFixture.HOSPITAL);
        assertThat(computeProfile(0.95).proposals())
                .extracting(TableProfile.Proposal::from, TableProfile.Proposal::to, TableProfile.Proposal::violations)
                .contains(
                        tuple(List.of("HospitalName"), Optional.of("ZipCode"), 29L),
                        tuple(List.of("MeasureCode"), Optional.of("Stateavg"), 46L),
                        tuple(List.of("City"), Optional.of("CountyName"), 36L),
                        tuple(List.of("MeasureName"), Optional.of("MeasureCode"), 29L));
    }

    @Test
    void omitsKeyThatHoldsOnlyInSample() {
        fixture.createTable(
                "t",
                "SELECT i AS id, i % 100000 AS twice, i % 50 AS router, i % 5 AS region, hash(i) % 7 AS noise FROM range(200000) AS n(i)");
        assertThat(computeProfile(0.9).proposals())
                .extracting(TableProfile.Proposal::from, TableProfile.Proposal::to)
                .contains(tuple(List.of("id"), Optional.empty()), tuple(List.of("router"), Optional.of("region")))
                .doesNotContain(
                        tuple(List.of("twice"), Optional.empty()), tuple(List.of("twice"), Optional.of("noise")));
    }

    @Test
    void proposesNothingForEmptyInput() {
        fixture.createTable("t", "SELECT 1 AS id WHERE false");
        assertThat(computeProfile(0.9)).isEqualTo(new TableProfile(0, List.of(), true));
    }

    private TableProfile computeProfile(double confidence) {
        return new TableProfiler(fixture.session, fixture.getInput(), fixture::compileCheck)
                .computeProfile(fixture.schemas.get("t"), List.of(), confidence);
    }
}
