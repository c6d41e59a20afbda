package dev.freshet.formats.staging;

import dev.freshet.formats.parser.ByteScanner;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.Year;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.List;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.SchemaElement;

/**
 * Parses {@code yyyy-mm-dd[ hh:mm:ss[.fraction][Z|+hh[[:]mm]]]} to microseconds in UTC. A local time that the zone
 * skips or repeats is left to the SQL conversion.
 */
final class IsoTimeParser extends ValueParser {
    private static final int DATE_LENGTH = 10;
    private static final int DATE_TIME_LENGTH = 19;
    private static final int MICROS_PER_SECOND = 1_000_000;
    private static final int SECONDS_PER_DAY = 86_400;
    private static final int MAX_OFFSET_HOURS = 14;

    /** Large enough that a number with an invalid digit fails every range check. */
    private static final int INVALID = 100_000;

    private final ZoneRules rules;
    private final boolean isDate;

    private final long[] previousWords = new long[3];
    private int previousLength;
    private long previousValue;

    private int cachedDate = -1;
    private long cachedEpochDay;

    /** The local times, in seconds since 1970, that have {@link #cachedOffset} and no other. */
    private long cachedPeriodStart;

    private long cachedPeriodEnd;
    private int cachedOffset;

    IsoTimeParser(ZoneId zone, boolean isDate) {
        this.rules = (isDate ? ZoneOffset.UTC : zone).getRules();
        this.isDate = isDate;
    }

    @Override
    long parse(byte[] bytes, int start, int end) {
        int length = end - start;
        if (length < DATE_TIME_LENGTH || length > 3 * Long.BYTES) {
            return parseUncached(bytes, start, end);
        }
        // Consecutive rows often have the same time.
        long first = ByteScanner.readWord(bytes, start);
        long second = ByteScanner.readWord(bytes, start + Long.BYTES);
        long last = ByteScanner.readWord(bytes, end - Long.BYTES);
        if (((first ^ previousWords[0]) | (second ^ previousWords[1]) | (last ^ previousWords[2])) != 0
                || length != previousLength) {
            previousWords[0] = first;
            previousWords[1] = second;
            previousWords[2] = last;
            previousLength = length;
            previousValue = parseUncached(bytes, start, end);
        }
        return previousValue;
    }

    private long parseUncached(byte[] bytes, int start, int end) {
        int length = end - start;
        if ((length != DATE_LENGTH && (isDate || length < DATE_TIME_LENGTH)) || !parseDate(bytes, start)) {
            return NOT_PARSED;
        }
        long seconds = cachedEpochDay * SECONDS_PER_DAY;
        if (length == DATE_LENGTH) {
            return convertLocal(seconds, 0);
        }
        int hour = parseTwoDigits(bytes, start + 11);
        int minute = parseTwoDigits(bytes, start + 14);
        int second = parseTwoDigits(bytes, start + 17);
        if ((bytes[start + 10] != ' ' && bytes[start + 10] != 'T')
                || bytes[start + 13] != ':'
                || bytes[start + 16] != ':'
                || hour > 23
                || minute > 59
                || second > 59) {
            return NOT_PARSED;
        }
        seconds += hour * 3600L + minute * 60L + second;
        int index = start + DATE_TIME_LENGTH;
        int micros = 0;
        if (index + 1 < end && bytes[index] == '.' && isDigit(bytes[index + 1])) {
            int weight = MICROS_PER_SECOND;
            for (index++; index < end && isDigit(bytes[index]); index++) {
                weight /= 10;
                micros += weight * (bytes[index] - '0');
            }
        }
        if (index == end) {
            return convertLocal(seconds, micros);
        }
        int offset = parseOffset(bytes, index, end);
        return offset == INVALID ? NOT_PARSED : (seconds - offset) * MICROS_PER_SECOND + micros;
    }

    @Override
    SchemaElement createSchema(String name) {
        return createLongSchema(ConvertedType.TIMESTAMP_MICROS).setName(name);
    }

    private boolean parseDate(byte[] bytes, int start) {
        int year = 100 * parseTwoDigits(bytes, start) + parseTwoDigits(bytes, start + 2);
        int month = parseTwoDigits(bytes, start + 5);
        int day = parseTwoDigits(bytes, start + 8);
        if (bytes[start + 4] != '-'
                || bytes[start + 7] != '-'
                || year < 1900
                || year > 9999
                || month < 1
                || month > 12
                || day < 1
                || day > 31) {
            return false;
        }
        int date = (year * 100 + month) * 100 + day;
        if (date != cachedDate) {
            if (day > Month.of(month).length(Year.isLeap(year))) {
                return false;
            }
            cachedDate = date;
            cachedEpochDay = LocalDate.of(year, month, day).toEpochDay();
        }
        return true;
    }

    /** Returns seconds, or {@link #INVALID}. */
    private static int parseOffset(byte[] bytes, int start, int end) {
        int length = end - start;
        if (length == 1 && bytes[start] == 'Z') {
            return 0;
        }
        if ((bytes[start] != '+' && bytes[start] != '-')
                || !(length == 3 || length == 5 || (length == 6 && bytes[start + 3] == ':'))) {
            return INVALID;
        }
        int hours = parseTwoDigits(bytes, start + 1);
        int minutes = length == 3 ? 0 : parseTwoDigits(bytes, end - 2);
        return hours > MAX_OFFSET_HOURS || minutes > 59
                ? INVALID
                : (bytes[start] == '-' ? -60 : 60) * (60 * hours + minutes);
    }

    private long convertLocal(long seconds, int micros) {
        if ((seconds < cachedPeriodStart || seconds >= cachedPeriodEnd) && !cachePeriod(seconds)) {
            return NOT_PARSED;
        }
        return (seconds - cachedOffset) * MICROS_PER_SECOND + micros;
    }

    private boolean cachePeriod(long seconds) {
        LocalDateTime local = LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC);
        List<ZoneOffset> offsets = rules.getValidOffsets(local);
        if (offsets.size() != 1) {
            return false;
        }
        Instant instant = local.toInstant(offsets.get(0));
        ZoneOffsetTransition previous = rules.previousTransition(instant.plusSeconds(1));
        ZoneOffsetTransition next = rules.nextTransition(instant);
        cachedOffset = offsets.get(0).getTotalSeconds();
        cachedPeriodStart = previous == null
                ? Long.MIN_VALUE
                : previous.toEpochSecond()
                        + Math.max(cachedOffset, previous.getOffsetBefore().getTotalSeconds());
        cachedPeriodEnd = next == null
                ? Long.MAX_VALUE
                : next.toEpochSecond()
                        + Math.min(cachedOffset, next.getOffsetAfter().getTotalSeconds());
        return true;
    }

    private static int parseTwoDigits(byte[] bytes, int index) {
        return isDigit(bytes[index]) && isDigit(bytes[index + 1])
                ? 10 * (bytes[index] - '0') + (bytes[index + 1] - '0')
                : INVALID;
    }

    private static boolean isDigit(byte value) {
        return value >= '0' && value <= '9';
    }
}
