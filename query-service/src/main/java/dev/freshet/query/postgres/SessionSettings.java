package dev.freshet.query.postgres;

import dev.freshet.model.error.SpellingSuggestions;
import dev.freshet.query.execution.Edge;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The run-time parameters of a session, by lower-case name. Immutable. */
record SessionSettings(Map<String, String> values) {
    /** The parameters whose changes are sent to the client, in PostgreSQL's spelling. */
    static final List<String> REPORTED = List.of(
            "server_version",
            "server_encoding",
            "client_encoding",
            "application_name",
            "DateStyle",
            "IntervalStyle",
            "TimeZone",
            "integer_datetimes",
            "standard_conforming_strings",
            "is_superuser",
            "session_authorization");

    private static final int MAX_COUNT = 200;
    private static final int MAX_VALUE_LENGTH = 1000;
    private static final Pattern TIMEOUT = Pattern.compile("(\\d{1,12}) *(ms|s|min|h|d)?");
    private static final Map<String, ChronoUnit> TIMEOUT_UNITS =
            Map.of("s", ChronoUnit.SECONDS, "min", ChronoUnit.MINUTES, "h", ChronoUnit.HOURS, "d", ChronoUnit.DAYS);

    /** A number of hours east of UTC, or POSIX notation, in which the sign is reversed. */
    private static final Pattern HOUR_OFFSET = Pattern.compile("(?i)(GMT|UTC)?([+-]?\\d\\d?)(?::00)?");

    private static final Map<String, String> READ_ONLY = Map.of(
            "server_version",
            "15.0",
            "server_version_num",
            "150000",
            "server_encoding",
            "UTF8",
            "integer_datetimes",
            "on",
            "is_superuser",
            "off",
            "max_identifier_length",
            "63",
            "max_index_keys",
            "32",
            "lc_collate",
            "C",
            "lc_ctype",
            "C");

    /** Clients set these, and the session behaves as it reports here regardless. */
    private static final Map<String, String> CONSTANT = Map.of(
            "transaction_isolation",
            "repeatable read",
            "default_transaction_isolation",
            "repeatable read",
            "transaction_read_only",
            "on",
            "default_transaction_read_only",
            "on",
            "intervalstyle",
            "postgres",
            "bytea_output",
            "hex",
            "jit",
            "off",
            "search_path",
            "\"$user\", public");

    private static final Map<String, String> DEFAULTS = Map.ofEntries(
            Map.entry("application_name", ""),
            Map.entry("client_encoding", "UTF8"),
            Map.entry("client_min_messages", "notice"),
            Map.entry("datestyle", "ISO, MDY"),
            Map.entry("extra_float_digits", "1"),
            Map.entry("lock_timeout", "0"),
            Map.entry("idle_in_transaction_session_timeout", "0"),
            Map.entry("standard_conforming_strings", "on"),
            Map.entry("statement_timeout", "0"),
            Map.entry("timezone", "UTC"),
            Map.entry("freshet.edge", "leading"),
            Map.entry("freshet.as_of", ""));

    static SessionSettings createDefault(String userName, int processId) {
        Map<String, String> values = new TreeMap<>(DEFAULTS);
        values.putAll(READ_ONLY);
        values.putAll(CONSTANT);
        values.putAll(Map.of("session_authorization", userName, "freshet.backend_pid", Integer.toString(processId)));
        return new SessionSettings(values);
    }

    String get(String name) {
        String value = values.get(name.toLowerCase(Locale.ROOT));
        if (value == null) {
            throw createUnknownError(name);
        }
        return value;
    }

    /** Returns a copy with a validated value. A name with a dot, outside {@code freshet.}, is the client's own. */
    SessionSettings with(String name, String value) {
        if (CONSTANT.containsKey(name)) {
            return this;
        }
        if (!DEFAULTS.containsKey(name) && (!name.contains(".") || name.startsWith("freshet."))) {
            throw values.containsKey(name)
                    ? new PostgresException("55P02", "The parameter '" + name + "' cannot be changed.")
                    : createUnknownError(name);
        }
        if (values.size() >= MAX_COUNT || name.length() + value.length() > MAX_VALUE_LENGTH) {
            throw new PostgresException(
                    PostgresException.LIMIT_EXCEEDED,
                    "A session may have " + MAX_COUNT + " parameters of " + MAX_VALUE_LENGTH + " characters each.");
        }
        Map<String, String> changed = new TreeMap<>(values);
        changed.put(
                name,
                normalize(name, value)
                        .orElseThrow(() -> new PostgresException(
                                PostgresException.INVALID_PARAMETER_VALUE,
                                "The value '" + value + "' is invalid or unsupported for the parameter '" + name
                                        + "'.")));
        return new SessionSettings(changed);
    }

    ZoneId getTimeZone() {
        return ZoneId.of(get("timezone"));
    }

    Edge getEdge() {
        return Edge.valueOf(get("freshet.edge").toUpperCase(Locale.ROOT));
    }

    Optional<Instant> getAsOf() {
        return Optional.of(get("freshet.as_of")).filter(text -> !text.isEmpty()).map(Instant::parse);
    }

    /** Returns {@code statement_timeout}, capped at {@code maxTimeout}. */
    Duration getTimeout(Duration maxTimeout) {
        Duration timeout = TIMEOUT.matcher(get("statement_timeout"))
                .results()
                .map(match -> Duration.of(
                        Long.parseLong(match.group(1)),
                        TIMEOUT_UNITS.getOrDefault(String.valueOf(match.group(2)), ChronoUnit.MILLIS)))
                .findFirst()
                .orElseThrow();
        return timeout.isZero() || timeout.compareTo(maxTimeout) > 0 ? maxTimeout : timeout;
    }

    private Optional<String> normalize(String name, String value) {
        Optional<String> lowerCase = Optional.of(value.toLowerCase(Locale.ROOT));
        return switch (name) {
            // SQL_ASCII means that the client wants no conversion.
            case "client_encoding" ->
                lowerCase
                        .filter(text -> text.matches("'?(utf-?8|unicode|sql_ascii)'?"))
                        .map(text -> "UTF8");
            case "datestyle" ->
                lowerCase.filter(text -> text.matches("iso(, *(mdy|dmy|ymd))?")).map(text -> "ISO, MDY");
            case "standard_conforming_strings" ->
                lowerCase.filter(text -> text.matches("on|true")).map(text -> "on");
            case "statement_timeout" -> lowerCase.filter(TIMEOUT.asMatchPredicate());
            case "freshet.edge" -> lowerCase.filter(text -> text.matches("leading|trailing|safe"));
            case "freshet.as_of" ->
                value.isEmpty() ? Optional.of(value) : parseInstant(value).map(Instant::toString);
            case "timezone" -> findTimeZone(value);
            default -> Optional.of(value);
        };
    }

    /** A time without an offset is in the session's time zone. */
    private Optional<Instant> parseInstant(String text) {
        try {
            DateTimeFormatter format = new java.time.format.DateTimeFormatterBuilder()
                    .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
                    .parseLenient()
                    .optionalStart()
                    .appendOffset("+HH:mm", "Z")
                    .toFormatter(Locale.ROOT);
            java.time.temporal.TemporalAccessor time =
                    format.parseBest(text.replace(' ', 'T'), OffsetDateTime::from, LocalDateTime::from);
            return Optional.of(
                    time instanceof LocalDateTime local
                            ? local.atZone(getTimeZone()).toInstant()
                            : Instant.from(time));
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }

    private static Optional<String> findTimeZone(String text) {
        Matcher offset = HOUR_OFFSET.matcher(text);
        String id = offset.matches()
                ? String.format(
                        Locale.ROOT,
                        "Etc/GMT%+d",
                        Integer.parseInt(offset.group(2)) * (offset.group(1) == null ? -1 : 1))
                : text;
        return ZoneId.getAvailableZoneIds().stream()
                .filter(id::equalsIgnoreCase)
                .findFirst();
    }

    private PostgresException createUnknownError(String name) {
        return new PostgresException(
                PostgresException.UNDEFINED_OBJECT,
                "There is no parameter '" + name + "'." + SpellingSuggestions.formatSuggestion(name, values.keySet()));
    }
}
