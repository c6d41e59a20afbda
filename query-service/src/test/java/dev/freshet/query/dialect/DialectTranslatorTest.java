package dev.freshet.query.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DialectTranslatorTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        FROM freshet.public.polls                        | FROM polls
        SELECT "public"."t".a FROM "public"."t"          | SELECT "t".a FROM "t"
        SELECT public.a FROM t AS public                 | SELECT public.a FROM t AS public
        SELECT 'public.t', $$version()$$ /* public.t */  | SELECT 'public.t', $$version()$$ /* public.t */
        FROM information_schema.tables WHERE true        | FROM "information_schema_tables" AS "tables" WHERE true
        FROM information_schema.tables t                 | FROM "information_schema_tables" t
        SELECT pg_catalog.version(), t.version           | SELECT pg_compat_version(), t.version
        SELECT c.oid::pg_catalog.regclass::text          | SELECT pg_compat_regclass(c.oid )::text
        SELECT '{1,"a''b",NULL}'::text[]                 | SELECT ['1', 'a''b', NULL]::text[]
        SELECT a = ANY('{1,2}'), b = ANY('{01}')         | SELECT a = ANY([1, 2]), b = ANY(['01'])
        SELECT generate_series(1, 2) FROM t              | SELECT unnest(generate_series(1, 2)) AS generate_series FROM t
        SELECT s[1] FROM string_to_array(a, ',') s       | SELECT s[1] FROM (SELECT string_to_array(a, ',') AS s) s
            SELECT * FROM t, generate_series(1, 2)           | SELECT * FROM t, generate_series(1, 2)
        """)
    void translatesPostgresConstructs(String sql, String expected) {
        assertThat(DialectTranslator.translate(sql, true)).isEqualToNormalizingWhitespace(expected);
    }

    @Test
    void keepsTheMeaningOfEngineSqlOverHttp() {
        String sql = "SELECT generate_series(1, 2), current_user -- comment";

        assertThat(DialectTranslator.translate(sql, false)).isEqualTo(sql);
    }
}
