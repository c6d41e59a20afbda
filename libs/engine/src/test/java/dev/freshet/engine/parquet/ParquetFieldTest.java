package dev.freshet.engine.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlEngine;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.schema.Column;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The field ids in the files that the engine writes. */
class ParquetFieldTest {
    @TempDir
    Path directory;

    @Test
    void assignsIdToEveryNestedField() {
        assertThat(readFieldIds("{'a, \"b)': [1.5], 'm': MAP {'x'::ENUM('x', 'it''s, (odd'): {'n': 1::HUGEINT}}}"))
                .containsExactly(
                        "v 7",
                        "a, \"b) 1007000",
                        "element 1007001",
                        "m 1007002",
                        "key 1007003",
                        "value 1007004",
                        "n 1007005");
    }

    @Test
    void writesTypesWhoseFieldsCannotHaveIds() {
        assertThat(readFieldIds("[[1, 2]::INT[2]]")).containsExactly("v 7", "element 1007000");
        assertThat(readFieldIds("row(1, 2)")).containsExactly("v 7");
        assertThat(readFieldIds("{'__duckdb_field_id': 1}")).containsExactly("v 7");
        assertThat(readFieldIds("[{'a': 1}]::STRUCT(a INT)[1]")).containsExactly("v 7");
    }

    @Test
    void keepsLayoutHashOfScalarColumns() {
        assertThat(ParquetWriter.computeLayout(List.of(
                        new Column(1, "slot", "TIMESTAMP"),
                        new Column(2, "octets", "HUGEINT"),
                        new Column(3, "n", "HUGEINT"))))
                .isEqualTo("99ea707b979c16c1");
    }

    private List<String> readFieldIds(String value) {
        try (SqlEngine engine = new SqlEngine(
                        new SqlEngine.ResourceLimits(List.of(directory), directory.resolve("spill"), 64L << 20, 1));
                SqlSession session = engine.openSession()) {
            String query = "SELECT " + value + " AS v";
            String type = session.queryList("DESCRIBE " + query, row -> row.getString("column_type"))
                    .get(0);
            Path file = ParquetWriter.writeSingleFile(
                            session,
                            query,
                            List.of(new Column(7, "v", type)),
                            directory.resolve(UUID.randomUUID().toString()))
                    .get(0)
                    .file();
            return session.queryList(
                    "SELECT name || ' ' || field_id FROM parquet_schema(" + Sql.formatFileList(List.of(file))
                            + ") WHERE field_id IS NOT NULL",
                    row -> row.getString(1));
        }
    }
}
