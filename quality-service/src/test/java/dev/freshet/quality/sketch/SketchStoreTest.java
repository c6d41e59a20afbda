package dev.freshet.quality.sketch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.checks.CheckResultLog;
import dev.freshet.checks.ViolationCount;
import dev.freshet.definitions.yaml.CheckParser;
import dev.freshet.model.definition.Check;
import dev.freshet.model.time.TimeRange;
import dev.freshet.quality.QualityTestBase;
import dev.freshet.quality.analysis.AnalysisTarget;
import org.junit.jupiter.api.Test;

class SketchStoreTest extends QualityTestBase {
    private static final Check ONE_CPU = CheckParser.parse("c", "{fd: {from: [router], to: [cpu]}}");

    @Test
    void reusesSketchesAndDeletesOrphans() {
        defineTable("polls", POLLS);
        loadPolls("a.csv", "(0, 'r1', 5), (70, 'r1', 6), (71, 'r1', 6)");
        loadPolls("b.csv", "(130, 'r1', 6), (131, 'r2', 1)");
        assertThat(ask(TimeRange.ALL)).isEqualTo(new ViolationCount(5, 1));

        fetched.clear();
        assertThat(ask(hours(1, 3).findSpan().orElseThrow())).isEqualTo(new ViolationCount(4, 0));
        assertThat(fetched).isEmpty();

        loadPolls("a.csv", "(0, 'r2', 2)");
        sketchStore.deleteOrphans(table("polls"), warehouse.getLog(table("polls")));
        assertThat(store.list(CheckResultLog.getKeyPrefix(table("polls")))).hasSize(1);
        assertThat(ask(TimeRange.ALL)).isEqualTo(new ViolationCount(3, 1));
        assertThat(fetched).hasSize(1);
    }

    private ViolationCount ask(TimeRange range) {
        return inquiries.estimateFromSketches(new AnalysisTarget("polls", range, false), ONE_CPU);
    }
}
