package dev.freshet.quality.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.checks.CheckOutcome;
import dev.freshet.checks.CheckResult;
import dev.freshet.model.directory.Directory;
import dev.freshet.quality.QualityTestBase;
import org.junit.jupiter.api.Test;

class HoldTest extends QualityTestBase {
    private static final String SANE = "{assert: cpu <= 100, on_fail: hold}";

    @Test
    void holdsUpdateUntilCorrected() {
        defineCheck(SANE);
        loadPolls("a.csv", "(0, 'r1', 5)");
        assertThat(visibleRows()).isZero();
        assertThat(verdict()).isInstanceOf(CheckOutcome.Unchecked.class);
        Directory awaited = checked("polls").directory();
        run();
        assertThat(visibleRows()).isEqualTo(1);
        assertThat(openResultLog().fetchOutcome(warehouse.getCatalogLog().fetchLatest(), awaited))
                .isInstanceOf(CheckOutcome.Checked.class);

        loadPolls("bad.csv", "(60, 'r1', 500)");
        run();
        loadPolls("b.csv", "(120, 'r1', 5)");
        run();
        assertThat(visibleRows()).isEqualTo(1);
        assertThat(verdict())
                .isInstanceOfSatisfying(
                        CheckOutcome.Held.class,
                        held -> assertThat(held.formatReason()).contains("'c'"));

        loadPolls("bad.csv", "(60, 'r1', 50)");
        run();
        assertThat(visibleRows()).isEqualTo(3);
        long version = checked("polls").directory().version();
        run();
        assertThat(checked("polls").directory().version())
                .as("releasing comes to an end")
                .isEqualTo(version);
    }

    @Test
    void releasesOnlyEvaluatedViolations() {
        defineCheck(SANE);
        loadPolls("bad.csv", "(0, 'r1', 500)");
        run();
        loadPolls("unjudged.csv", "(1, 'r1', 600)");
        checkRunner.releaseUpdate(table("polls"));
        run();
        assertThat(visibleRows()).isEqualTo(1);

        checkRunner.releaseUpdate(table("polls"));
        loadPolls("good.csv", "(2, 'r1', 5)");
        run();
        assertThat(visibleRows()).isEqualTo(3);
        assertThatThrownBy(() -> checkRunner.releaseUpdate(table("polls"))).hasMessageContaining("No check holds");
    }

    @Test
    void releasesCleanUpdateDespiteOldViolations() {
        defineTable("polls", POLLS);
        loadPolls("old.csv", "(0, 'r1', 500)");
        defineCheck(SANE);
        loadPolls("new.csv", "(1, 'r1', 5)");
        assertThat(run()).extracting(CheckResult::state).containsExactly(CheckResult.State.FAILED);
        assertThat(visibleRows()).isEqualTo(2);
    }

    @Test
    void holdsOnErrorUntilCheckIsRemoved() {
        defineCheck("{assert: 'router::INT > 0', on_fail: hold}");
        loadPolls("a.csv", "(0, 'r1', 5)");
        run();
        assertThat(verdict()).isInstanceOf(CheckOutcome.Held.class);
        defineTable("polls", POLLS);
        run();
        assertThat(checked("polls").directory().marks().releasedVersion()).isEmpty();
        assertThat(verdict()).isInstanceOf(CheckOutcome.Checked.class);
    }

    @Test
    void holdsUpdateThatClosesViolatingGroup() {
        defineCheck("{group: [\"date_trunc('hour', polled_at)\"], having: 'count(*) >= 2', on_fail: hold}");
        loadPolls("a.csv", "(0, 'r1', 5)");
        run();
        assertThat(visibleRows()).isEqualTo(1);
        loadPolls("b.csv", "(60, 'r1', 5)");
        run();
        assertThat(visibleRows()).isEqualTo(1);
        loadPolls("late.csv", "(1, 'r1', 5)");
        run();
        assertThat(visibleRows()).isEqualTo(3);
    }

    private long visibleRows() {
        return warehouse.fetchReadable(table("polls")).published().objects().getRowCount();
    }

    private CheckOutcome verdict() {
        return openResultLog()
                .fetchOutcome(
                        warehouse.getCatalogLog().fetchLatest(),
                        checked("polls").directory());
    }
}
