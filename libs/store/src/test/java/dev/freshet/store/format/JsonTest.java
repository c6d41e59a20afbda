package dev.freshet.store.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.model.directory.Commit;
import dev.freshet.store.object.FileSystemStore;
import dev.freshet.store.object.ObjectStore;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonTest {
    private static final String KEY = "tables/t/log/7.json";
    private static final String COMMIT = """
            {"version":7,"writer":"w","at":"2025-01-01T00:00:00Z","kind":"CLEANUP",\
            "changes":[{"@type":"Fence","version":5}],"requires":["format-2"]}""";

    @TempDir
    Path directory;

    @Test
    void writesExactJson() {
        assertThat(Json.encode(readCommit(COMMIT)))
                .asString(StandardCharsets.UTF_8)
                .isEqualTo(COMMIT);
    }

    @Test
    void ignoresUnknownField() {
        assertThat(readCommit(COMMIT.replace("\"writer\"", "\"note\":[1],\"writer\"")))
                .isEqualTo(readCommit(COMMIT));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ,"version":5 | ``          | property 'version'
            "writer":"w", | ``         | property 'writer'
            Fence        | Wall        | unknown @type 'Wall'
            format-2     | time-warp   | requires the feature 'time-warp'
            """)
    void rejectsDocumentAndNamesItsKey(String original, String replacement, String cause) {
        assertThatThrownBy(() -> readCommit(COMMIT.replace(original, replacement)))
                .hasMessageContainingAll("'" + KEY + "'", cause);
    }

    private Commit readCommit(String json) {
        ObjectStore store = new FileSystemStore(directory);
        store.write(KEY, json.getBytes(StandardCharsets.UTF_8));
        return Json.read(store, KEY, Commit.class).orElseThrow();
    }
}
