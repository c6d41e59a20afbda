package dev.freshet.propagator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.bus.message.Job;
import dev.freshet.model.propagation.StatePolicy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Runs the definitions of docs/recipes.md, with a late row. */
class RecipesTest extends PropagatorFixture {
    private static final Pattern DEFINITION =
            Pattern.compile("```yaml\n# tables/(\\w+)\\.yaml\n(.*?)```", Pattern.DOTALL);

    @Test
    void recipesFollowLateRow() throws IOException {
        policy = new StatePolicy(0, 0);
        define("counters", "{sql: 'SELECT t AS polled_at, k AS iface, v AS octets FROM polls', time: polled_at}");
        define("events", "{sql: 'SELECT t AS seen_at, k AS user_id, x AS event_id FROM polls', time: seen_at}");
        define(
                "plans",
                "{sql: 'SELECT t AS valid_from, k AS user_id, v AS price FROM polls WHERE x = 1', time: valid_from}");
        List<MatchResult> recipes = DEFINITION
                .matcher(Files.readString(Path.of("../docs/recipes.md")))
                .results()
                .toList();
        recipes.forEach(recipe -> define(recipe.group(1), recipe.group(2)));

        load("VALUES (TIMESTAMP '2025-01-01 10:00', 'a', 4294967096, 1), (TIMESTAMP '2025-01-01 10:50', 'a', 2800, 2)");
        runJobs(Job.Kind.UPDATE);
        assertThat(queryRows("SELECT bps FROM rates WHERE bps > 0")).containsExactly("{'bps': 8.0}");
        assertThat(queryRows("FROM sessions")).hasSize(2);

        load("VALUES (TIMESTAMP '2025-01-01 10:25', 'a', 550, 2)");
        runJobs(Job.Kind.UPDATE);
        assertThat(queryRows("SELECT p95_bps FROM billing")).containsExactly("{'p95_bps': 12.0}");
        assertThat(queryRows("SELECT event_count FROM sessions")).containsExactly("{'event_count': 3}");
        assertThat(queryRows("FROM polls_by_hour")).hasSize(24);
        assertThat(recipes).hasSize(7).allSatisfy(recipe -> assertMatchesQuery(recipe.group(1)));
        assertThat(recipes.subList(0, 6))
                .allSatisfy(recipe -> assertThat(
                                getDirectory(recipe.group(1)).published().state())
                        .as(recipe.group(1))
                        .isPresent());
    }
}
