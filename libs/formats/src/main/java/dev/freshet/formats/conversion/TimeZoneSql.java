package dev.freshet.formats.conversion;

import dev.freshet.engine.Sql;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Builds the SQL that applies a table's {@code timezone} to local times. */
record TimeZoneSql(ZoneId zone) {
    private static final Instant FIRST_TRANSITION = Instant.EPOCH;
    private static final Instant LAST_TRANSITION = Instant.parse("2040-01-01T00:00:00Z");
    private static final Instant RECENT = Instant.parse("2000-01-01T00:00:00Z");
    private static final int DEFAULT_SAVINGS_SECONDS = 3600;

    boolean isUtc() {
        return zone.normalized().equals(ZoneOffset.UTC);
    }

    /** A repeated local time becomes the later instant. A skipped one takes the offset from before the transition. */
    String convertToUtc(String local) {
        return zone.normalized() instanceof ZoneOffset offset
                ? "(" + local + " - to_seconds(" + offset.getTotalSeconds() + "))"
                : TimeConverter.toUtcTimestamp("timezone(" + Sql.quoteString(zone.getId()) + ", " + local + ")");
    }

    /** Returns SQL for the earlier instant of a repeated local time, and NULL for any other time. Empty if the zone repeats none. */
    Optional<String> buildEarlierInstant(String local, String laterInstant) {
        Set<Integer> hours = new TreeSet<>();
        for (ZoneOffsetTransition transition : listTransitions()) {
            for (LocalDateTime time = transition.getDateTimeAfter();
                    time.isBefore(transition.getDateTimeBefore());
                    time = time.plusMinutes(15)) {
                hours.add(time.getHour());
            }
        }
        String withPreviousOffset = "(" + convertToUtc(local + " - INTERVAL 1 DAY") + " + INTERVAL 1 DAY)";
        // The test of the hour spares most rows the slow conversions.
        return hours.isEmpty()
                ? Optional.empty()
                : Optional.of("CASE WHEN list_contains(" + hours + ", hour(" + local + ")) THEN CASE WHEN "
                        + withPreviousOffset + " < " + laterInstant + " AND timezone(" + Sql.quoteString(zone.getId())
                        + ", make_timestamptz(epoch_us(" + withPreviousOffset + "))) = " + local + " THEN "
                        + withPreviousOffset + " END END");
    }

    /** Returns SQL for the offset in seconds of each abbreviation that is unambiguous in this zone, at the time {@code local}. */
    SortedMap<String, String> getAbbreviationOffsets(String local) {
        SortedMap<String, String> offsets = new TreeMap<>(Map.of("UTC", "0", "GMT", "0", "UT", "0", "Z", "0"));
        TimeZone names = TimeZone.getTimeZone(zone);
        String standardOffset = buildStandardOffset(local);
        offsets.putIfAbsent(names.getDisplayName(false, TimeZone.SHORT, Locale.US), standardOffset);
        if (listTransitions().stream()
                .map(ZoneOffsetTransition::getInstant)
                .filter(RECENT::isBefore)
                .anyMatch(zone.getRules()::isDaylightSavings)) {
            int savings = names.getDSTSavings() == 0 ? DEFAULT_SAVINGS_SECONDS : names.getDSTSavings() / 1000;
            offsets.putIfAbsent(
                    names.getDisplayName(true, TimeZone.SHORT, Locale.US), standardOffset + " + " + savings);
        }
        offsets.keySet().removeIf(name -> !name.matches("[A-Za-z]+"));
        return offsets;
    }

    private String buildStandardOffset(String local) {
        ZoneRules rules = zone.getRules();
        StringBuilder sql = new StringBuilder("CASE WHEN false THEN 0");
        ZoneOffset standard = rules.getStandardOffset(FIRST_TRANSITION);
        for (ZoneOffsetTransition transition : listTransitions()) {
            ZoneOffset next = rules.getStandardOffset(transition.getInstant());
            if (!next.equals(standard)) {
                sql.append(" WHEN " + local + " < "
                        + Sql.formatTimestamp(transition.getDateTimeAfter().toInstant(ZoneOffset.UTC)) + " THEN "
                        + standard.getTotalSeconds());
                standard = next;
            }
        }
        return sql + " ELSE " + rules.getStandardOffset(LAST_TRANSITION).getTotalSeconds() + " END";
    }

    private List<ZoneOffsetTransition> listTransitions() {
        ZoneRules rules = zone.getRules();
        return Stream.iterate(
                        rules.nextTransition(FIRST_TRANSITION),
                        transition ->
                                transition != null && transition.getInstant().isBefore(LAST_TRANSITION),
                        transition -> rules.nextTransition(transition.getInstant()))
                .toList();
    }
}
