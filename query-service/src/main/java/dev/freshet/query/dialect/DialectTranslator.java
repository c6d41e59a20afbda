package dev.freshet.query.dialect;

import dev.freshet.engine.Sql;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Rewrites PostgreSQL constructs that the engine lacks, token by token. It is not a security boundary: its output is
 * validated like any other SQL.
 */
public final class DialectTranslator {
    private static final Pattern SHOW_TABLES = Pattern.compile("(?i)\\s*SHOW\\s+(ALL\\s+)?TABLES\\s*;?\\s*");

    /** Starts asyncpg's query for array types. It needs PostgreSQL's own column types, so an equivalent one replaces it. */
    private static final String ASYNCPG_TYPE_QUERY = "WITH RECURSIVE typeinfo_tree(";

    private static final Set<String> NILADIC_FUNCTIONS =
            Set.of("current_user", "session_user", "current_role", "current_schema", "current_catalog");
    private static final Set<String> OBJECT_ID_TYPES = Set.of("regclass", "regtype", "regnamespace", "regproc");
    private static final Map<String, String> TYPE_ALIASES = Map.of("name", "text", "jsonb", "json");

    /** The keywords that may follow a table reference without an alias. */
    private static final Set<String> CLAUSE_KEYWORDS = Set.of(
            "where",
            "group",
            "having",
            "order",
            "limit",
            "offset",
            "fetch",
            "window",
            "qualify",
            "union",
            "intersect",
            "except",
            "join",
            "inner",
            "left",
            "right",
            "full",
            "cross",
            "natural",
            "on",
            "using",
            "select",
            "semi",
            "anti",
            "asof",
            "positional",
            "pivot",
            "unpivot",
            "tablesample");

    private final List<SqlToken> tokens;
    private final boolean isPostgresClient;

    /** False if the query uses {@code public} as a name of its own. */
    private final boolean isPublicASchema;

    private DialectTranslator(String sql, boolean isPostgresClient) {
        this.tokens = SqlToken.tokenize(sql);
        this.isPostgresClient = isPostgresClient;
        this.isPublicASchema = IntStream.range(0, tokens.size())
                .noneMatch(i -> isNamed(i, "public") && !get(i + 1).is("."));
    }

    /**
     * Returns {@code sql} in the engine's dialect.
     *
     * @param isPostgresClient also applies the rules that change the meaning of SQL which the engine accepts
     */
    public static String translate(String sql, boolean isPostgresClient) {
        if (SHOW_TABLES.matcher(sql).matches()) {
            return "SELECT table_name AS name FROM information_schema_tables WHERE table_schema = 'public' ORDER BY 1";
        }
        if (isPostgresClient && sql.stripLeading().startsWith(ASYNCPG_TYPE_QUERY)) {
            return "FROM pg_asyncpg_types WHERE list_contains($1::BIGINT[], oid)";
        }
        DialectTranslator translator = new DialectTranslator(sql, isPostgresClient);
        String original = SqlToken.join(translator.tokens);
        for (int i = 0; i < translator.tokens.size(); i++) {
            translator.translateToken(i);
        }
        return SqlToken.join(translator.tokens) + sql.substring(original.length());
    }

    private void translateToken(int index) {
        SqlToken token = get(index);
        if (token.is("::")) {
            translateCast(index);
        } else if (token.isString()
                && get(index - 1).is("(")
                && get(index + 1).is(")")
                && (get(index - 2).is("any") || get(index - 2).is("all"))) {
            translateArrayLiteral(token, true);
        } else if (token.is("operator") && get(index + 1).is("(") && isNamed(index + 2, "pg_catalog")) {
            eraseOperatorSyntax(index);
        } else if (token.is("collate")) {
            eraseDefaultCollation(index);
        } else if (token.isIdentifier() && get(index + 1).is(".")) {
            translateQualifier(index);
        } else if (token.isIdentifier()
                && (!get(index - 1).is(".")
                        || isNamed(index - 2, "pg_catalog")
                        || isNamed(index - 2, "information_schema"))) {
            translateFunction(index);
        }
    }

    private void translateQualifier(int index) {
        boolean isSchema = isNamed(index, "pg_catalog")
                || isNamed(index, "information_schema")
                || (isPublicASchema && isNamed(index, "public"));
        boolean hasDatabase = get(index - 1).is(".") && isNamed(index - 2, "freshet");
        if (!isSchema || (get(index - 1).is(".") && !hasDatabase)) {
            return;
        }
        erase(hasDatabase ? index - 2 : index, index + 1);
        SqlToken next = get(index + 3);
        if (isNamed(index, "information_schema") && !next.is(".") && !next.is("(")) {
            String name = get(index + 2).getValue();
            boolean hasAlias =
                    next.isQuotedIdentifier() || (next.isIdentifier() && !CLAUSE_KEYWORDS.contains(next.getValue()));
            get(index + 2)
                    .setText(Sql.quoteIdentifier("information_schema_" + name)
                            + (hasAlias ? "" : " AS " + Sql.quoteIdentifier(name)));
        }
    }

    private void translateFunction(int index) {
        SqlToken token = get(index);
        String name = token.getValue();
        int start = get(index - 1).is(".") ? index - 2 : index;
        if (get(start - 1).is("as")) {
            return;
        }
        if (get(index + 1).is("(")) {
            if (PostgresCatalog.isFunction(name)) {
                token.setText(PostgresCatalog.FUNCTION_PREFIX + name);
            } else if (name.equals("cast")) {
                translateObjectIdCast(index);
            } else if (isPostgresClient
                    && name.equals("format")
                    && get(index + 2).isString()
                    && get(index + 2).getValue().matches("(?s)[^{]*%[sIL][^{]*")) {
                token.setText(PostgresCatalog.FUNCTION_PREFIX + "percent_format");
            } else if (name.equals("json_build_object")) {
                token.setText("json_object");
            } else if (PostgresCatalog.isRelation(name) && get(index + 2).is(")")) {
                erase(index + 1, index + 2);
            } else if (name.equals("string_to_array") && isInClause(start, "from")) {
                translateScalarTable(index);
            } else if (isPostgresClient && name.equals("generate_series") && isInClause(start, "select")) {
                int end = SqlToken.findMatchingParenthesis(tokens, index + 1);
                boolean isWholeItem =
                        (get(start - 1).is("select") || get(start - 1).is(","))
                                && (end == tokens.size() - 1
                                        || Stream.of(",", ")", ";", "from").anyMatch(get(end + 1)::is));
                token.setText("unnest(" + token.getText());
                get(end).setText(isWholeItem ? ")) AS generate_series" : "))");
            }
        } else if (isPostgresClient && !token.isQuotedIdentifier() && NILADIC_FUNCTIONS.contains(name)) {
            token.setText(PostgresCatalog.FUNCTION_PREFIX + name + "()");
        }
    }

    /** Turns {@code CAST(x AS regclass)} into a call. */
    private void translateObjectIdCast(int index) {
        int end = SqlToken.findMatchingParenthesis(tokens, index + 1);
        if (get(end - 2).is("as") && OBJECT_ID_TYPES.contains(get(end - 1).getValue())) {
            get(index).setText(PostgresCatalog.FUNCTION_PREFIX + get(end - 1).getValue());
            erase(end - 2, end - 1);
        }
    }

    /** PostgreSQL reads {@code FROM f(x) alias} as one row with the column {@code alias}. */
    private void translateScalarTable(int index) {
        int end = SqlToken.findMatchingParenthesis(tokens, index + 1);
        boolean hasAlias = get(end + 1).isIdentifier()
                && !CLAUSE_KEYWORDS.contains(get(end + 1).getValue());
        if (hasAlias && (get(index - 1).is(",") || get(index - 1).is("from"))) {
            get(index).setText("(SELECT " + get(index).getText());
            SqlToken alias = get(end + 1).is("as") ? get(end + 2) : get(end + 1);
            get(end).setText(") AS " + alias.getText() + ")");
        }
    }

    /** Whether the token at {@code index} is in the clause that starts with {@code keyword}, outside any parentheses there. */
    private boolean isInClause(int index, String keyword) {
        for (int i = index - 1; i >= 0; i--) {
            if (get(i).is(")")) {
                i = SqlToken.findMatchingParenthesis(tokens, i);
            } else if (get(i).is("select") || get(i).is("from") || get(i).is("(") || get(i).is("where")) {
                return get(i).is(keyword);
            }
        }
        return false;
    }

    private void translateCast(int index) {
        int typeIndex = isNamed(index + 1, "pg_catalog") ? index + 3 : index + 1;
        String type = get(typeIndex).getValue();
        boolean isArray = get(typeIndex + 1).is("[");
        if (isArray && get(index - 1).isString()) {
            translateArrayLiteral(get(index - 1), false);
        }
        if (TYPE_ALIASES.containsKey(type)) {
            get(typeIndex).setText(TYPE_ALIASES.get(type));
        } else if (OBJECT_ID_TYPES.contains(type) && !isArray) {
            SqlToken first = get(findOperandStart(index - 1));
            first.setText(PostgresCatalog.FUNCTION_PREFIX + type + "(" + first.getText());
            get(index).setText("");
            get(typeIndex).setText(")");
        }
    }

    /** Returns the index of the first token of the primary expression, with its casts, that ends at {@code end}. */
    private int findOperandStart(int end) {
        int start = end;
        while (true) {
            if (get(start).is(")")) {
                start = SqlToken.findMatchingParenthesis(tokens, start);
                boolean isCall = get(start - 1).isIdentifier()
                        && Stream.of("select", "where", "and", "or", "on", "when", "then", "else", "by")
                                .noneMatch(get(start - 1)::is);
                start -= isCall ? 1 : 0;
            }
            if (!get(start - 1).is(".") && !get(start - 1).is("::")) {
                return start;
            }
            start -= 2;
        }
    }

    /** With {@code inferNumbers}, elements that are all numbers are not quoted, because no cast gives their type. */
    private static void translateArrayLiteral(SqlToken token, boolean inferNumbers) {
        ArrayLiterals.parse(token.getValue()).ifPresent(elements -> {
            boolean areNumbers = inferNumbers
                    && elements.stream()
                            .allMatch(element -> element == null || element.matches("-?(0|[1-9]\\d*)(\\.\\d+)?"));
            token.setText(elements.stream()
                    .map(element -> element == null ? "NULL" : areNumbers ? element : Sql.quoteString(element))
                    .collect(Collectors.joining(", ", "[", "]")));
        });
    }

    /** Reduces {@code OPERATOR(pg_catalog.~)} to {@code ~}. */
    private void eraseOperatorSyntax(int index) {
        erase(index, index + 1);
        get(SqlToken.findMatchingParenthesis(tokens, index + 1)).erase();
    }

    private void eraseDefaultCollation(int index) {
        int nameIndex = isNamed(index + 1, "pg_catalog") ? index + 3 : index + 1;
        if (isNamed(nameIndex, "default")) {
            erase(index, nameIndex);
        }
    }

    private void erase(int first, int last) {
        IntStream.rangeClosed(first, last).forEach(i -> get(i).erase());
    }

    private boolean isNamed(int index, String name) {
        return get(index).isIdentifier() && get(index).getValue().equals(name);
    }

    private SqlToken get(int index) {
        return SqlToken.getAt(tokens, index);
    }
}
