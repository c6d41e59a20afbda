package dev.freshet.analyzer.request;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.freshet.analyzer.parse.SqlParser;
import dev.freshet.analyzer.parse.SqlText;
import dev.freshet.analyzer.syntax.SqlIdentifiers;
import dev.freshet.analyzer.validation.SqlValidator;
import dev.freshet.analyzer.validation.ValidatedQuery;
import dev.freshet.engine.SqlEngine;
import dev.freshet.model.catalog.SqlLibrary;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.stream.IntStream;

/**
 * Parses and validates the SQL of requests, and caches the results, because dashboards repeat their queries.
 * Thread-safe.
 */
public final class UserQueryParser {
    private static final int MAX_CACHE_ENTRIES = 256;
    private static final int MAX_CACHED_SQL_LENGTH = 8192;

    /** A parsed query, and the library that it was expanded with. */
    private record CachedQuery(SqlLibrary library, UserQuery query) {}

    private final SqlValidator baseValidator;
    private final Cache<String, CachedQuery> cache = Caffeine.newBuilder()
            .maximumSize(MAX_CACHE_ENTRIES)
            .executor(Runnable::run)
            .build();

    public UserQueryParser(SqlEngine engine) {
        this.baseValidator = new SqlValidator(engine);
    }

    /** Parses one query that uses no view or macro. */
    public UserQuery parse(String sql) {
        return parse(sql, SqlLibrary.EMPTY);
    }

    /** Parses one query, with an optional EXPLAIN or EXPLAIN ANALYZE prefix, and expands the views and macros of {@code library}. */
    public UserQuery parse(String sql, SqlLibrary library) {
        CachedQuery cached = cache.getIfPresent(sql);
        if (cached != null && cached.library().equals(library)) {
            return cached.query();
        }
        UserQuery query = parseUncached(sql, baseValidator.withLibrary(library));
        if (query.validated().getSql().length() <= MAX_CACHED_SQL_LENGTH && sql.length() <= MAX_CACHED_SQL_LENGTH) {
            cache.put(sql, new CachedQuery(library, query));
        }
        return query;
    }

    private static UserQuery parseUncached(String sql, SqlValidator validator) {
        List<MatchResult> keywords = findExplainKeywords(sql);
        StringBuilder blanked = new StringBuilder(sql);
        keywords.forEach(word -> blanked.replace(
                word.start(), word.end(), " ".repeat(word.group().length())));
        UserQuery.ExplainMode mode = List.of(
                        UserQuery.ExplainMode.ROWS,
                        UserQuery.ExplainMode.EXPLAIN,
                        UserQuery.ExplainMode.EXPLAIN_ANALYZE)
                .get(keywords.size());
        String text = blanked.toString();
        ValidatedQuery validated = validator.validateQuery(text);
        if (isNumbered(validated)) {
            return new UserQuery(mode, validated, List.of());
        }
        // The driver binds only by number. The renumbered text is what runs, so it is validated too.
        ValidatedQuery numbered = validator.validateQuery(renumber(text, validated.getParameters()));
        if (!isNumbered(numbered) || validated.getParameters().stream().anyMatch(name -> name.matches("\\d+"))) {
            throw new FreshetException(
                    ErrorCode.INVALID_SQL,
                    "Write parameters all as ?, or all as $1, $2 and so on without a gap, or all as plain $names.");
        }
        return new UserQuery(mode, numbered, validated.getParameters());
    }

    private static List<MatchResult> findExplainKeywords(String sql) {
        List<MatchResult> words = new SqlText(sql.substring(0, Math.min(sql.length(), SqlParser.MAX_LENGTH)))
                .streamCodeTokens()
                .limit(2)
                .toList();
        if (words.isEmpty() || !words.get(0).group().equalsIgnoreCase("explain")) {
            return List.of();
        }
        return words.get(words.size() - 1).group().matches("(?i)analy[sz]e") ? words : words.subList(0, 1);
    }

    private static boolean isNumbered(ValidatedQuery query) {
        Set<String> parameters = Set.copyOf(query.getParameters());
        return IntStream.rangeClosed(1, parameters.size())
                .mapToObj(Integer::toString)
                .allMatch(parameters::contains);
    }

    /** Pads each number to the length of its name, so that error offsets do not change. */
    private static String renumber(String sql, List<String> names) {
        StringBuilder text = new StringBuilder(sql);
        List<MatchResult> tokens = new SqlText(sql).streamTokens().toList();
        for (int i = tokens.size() - 1; i > 0; i--) {
            MatchResult word = tokens.get(i);
            int number = names.indexOf(SqlIdentifiers.foldCase(word.group())) + 1;
            if (number > 0 && tokens.get(i - 1).group().equals("$")) {
                text.replace(
                        word.start(),
                        word.end(),
                        String.format(Locale.ROOT, "%-" + word.group().length() + "d", number));
            }
        }
        return text.toString();
    }
}
