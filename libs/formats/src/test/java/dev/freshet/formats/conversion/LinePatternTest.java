package dev.freshet.formats.conversion;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.formats.TestFeed;
import java.util.List;
import org.junit.jupiter.api.Test;

class LinePatternTest {
    private static final String LOG = """
            format: lines
            pattern: '^(?<logged_at>\\S+) [(](I|W)\\) (?:#(?P<n>\\d+) )?(?<message>.*)$'
            columns: {logged_at: timestamp, n: int, message: text}
            """;

    @Test
    void readsLinesByNamedGroups() {
        String lines = "2025-01-01T11:00:00.5+1100 (I) #7 \"a\", b\r\n\r\n2025-01-01T00:00:00Z (W) \r\n";
        List<String> rows = List.of("2025-01-01 00:00:00.5|7|\"a\", b", "2025-01-01 00:00:00|NULL|NULL");
        assertThat(TestFeed.load(LOG, lines).rows()).isEqualTo(rows);
        TestFeed.Result result = TestFeed.load(LOG, lines + "  at a.Trace");
        assertThat(result.rows()).isEqualTo(rows);
        assertThat(result.rejects()).containsExactly("4|The line does not match `pattern`.|  at a.Trace");
    }
}
