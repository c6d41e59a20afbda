package dev.freshet.quality.check;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import dev.freshet.checks.CheckResult;
import dev.freshet.checks.CheckResultLog;
import dev.freshet.checks.RuleSet;
import dev.freshet.checks.TableCheckState;
import dev.freshet.checks.ViolationCount;
import dev.freshet.definitions.yaml.CheckParser;
import dev.freshet.model.definition.Check;
import dev.freshet.quality.QualityTestBase;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CheckResultLogTest extends QualityTestBase {
    @Test
    void keepsResultsOfArchivedRounds() {
        defineTable("polls", POLLS);
        List<CheckResult> added = new ArrayList<>();
        for (int round = 0; round < 70; round++) {
            Check check = CheckParser.parse("c" + round, "{key: [router]}");
            added.add(new CheckResultFactory(checked("polls"), check, now)
                    .createPassed(hours(0, 1), new ViolationCount(1, 0)));
            assertThat(openResultLog()
                            .append(
                                    openResultLog().fetchLatest(),
                                    TableCheckState.INITIAL,
                                    added.subList(round, round + 1)))
                    .isTrue();
        }
        assertThat(openResultLog().streamResults()).containsExactlyElementsOf(Lists.reverse(added));
        assertThat(store.list(CheckResultLog.getKeyPrefix(table("polls")))).hasSizeLessThan(10);
    }

    @Test
    void rejectsSecondAppendOfSameRound() {
        defineTable("polls", POLLS);
        CheckResultLog.Round seen = openResultLog().fetchLatest();
        assertThat(openResultLog().append(seen, TableCheckState.INITIAL, List.of()))
                .isTrue();
        assertThat(openResultLog()
                        .append(seen, new TableCheckState(7, RuleSet.NONE, Map.of(), Map.of(), List.of()), List.of()))
                .isFalse();
        assertThat(openResultLog().fetchLatest().state()).isEqualTo(TableCheckState.INITIAL);
    }
}
