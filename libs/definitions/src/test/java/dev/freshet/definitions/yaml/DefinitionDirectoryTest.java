package dev.freshet.definitions.yaml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DefinitionDirectoryTest {
    @TempDir
    Path directory;

    @Test
    void readsSubdirectoriesAndReportsClashes() throws IOException {
        for (String path : List.of(
                "a/b/Deep.SQL",
                "a/deep.test.yml",
                "clash.yaml",
                "b/clash.sql",
                "..data/hidden.yaml",
                "a/.swap.sql",
                "README.md")) {
            Files.createDirectories(directory.resolve(path).getParent());
            Files.writeString(directory.resolve(path), "nonsense");
        }
        Files.createSymbolicLink(directory.resolve("a/loop"), directory);

        DefinitionDirectory read = DefinitionDirectory.read(directory);

        assertThat(read.files())
                .extracting(DefinitionFile::table, DefinitionFile::path)
                .containsExactly(tuple("deep", "tables/a/b/Deep.SQL"));
        assertThat(DefinitionFile.isSql(read.files().get(0).text())).isTrue();
        assertThat(read.testFiles()).extracting(DefinitionFile::table).containsExactly("deep");
        assertThat(read.problems())
                .singleElement()
                .hasToString(
                        "tables/clash.yaml:1: The table 'clash' is also defined in tables/b/clash.sql; remove one of them.");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "---\nsql: SELECT 1",
                "--- # a comment\nsql: SELECT 1",
                "# select\nsql: SELECT 1",
                "{\"sql\": \"SELECT 1\"}",
                "from: x"
            })
    void doesNotTakeYamlForSql(String text) {
        assertThat(DefinitionFile.isSql(text)).isFalse();
    }
}
