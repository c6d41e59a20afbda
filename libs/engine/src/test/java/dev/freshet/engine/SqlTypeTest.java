package dev.freshet.engine;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlTypeTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        UHUGEINT                                                  | INTEGER
        DECIMAL(18,3)                                             | DECIMAL
        TIMESTAMP WITH TIME ZONE                                  | TIMESTAMPTZ
        TIME WITH TIME ZONE                                       | OTHER
        ENUM('a]', 'b')                                           | OTHER
        INTEGER[2][]                                              | LIST(element: ARRAY(element: INTEGER))
        MAP(ENUM('x, (', 'it''s'), DATE[])                        | MAP(key: OTHER, value: LIST(element: DATE))
        STRUCT("a, ""b)" TIMESTAMP WITH TIME ZONE, c DECIMAL(4,1)) | STRUCT(a, "b): TIMESTAMPTZ, c: DECIMAL)
        UNION(n INTEGER, s VARCHAR)                               | UNION(n: INTEGER, s: VARCHAR)
        """)
    void parsesNestedTypes(String sql, String expected) {
        assertThat(describe(SqlType.parse(sql))).isEqualTo(expected);
    }

    private static String describe(SqlType type) {
        return type.kind()
                + (type.members().isEmpty()
                        ? ""
                        : "(" + Sql.join(type.members(), member -> member.name() + ": " + describe(member.type()))
                                + ")");
    }
}
