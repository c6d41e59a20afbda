package dev.freshet.query.encoding;

import dev.freshet.engine.result.TimeText;
import dev.freshet.engine.result.ValueSink;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;

/**
 * Writes one column's timestamps as {@link TimeText} does. Neighbouring rows tend to share a day, so it keeps the last
 * text and changes only its time of day.
 */
final class TimestampText {

    private static final long MICROS_PER_SECOND = 1_000_000;
    private static final long MICROS_PER_DAY = 86_400 * MICROS_PER_SECOND;

    private final byte[] text = new byte["+294247-01-10T04:00:54.775806Z".length()];
    private long day = Long.MIN_VALUE;
    private int dayLength;

    void write(long micros, ValueSink sink) throws IOException {
        if (Math.abs(micros) == Long.MAX_VALUE) {
            sink.writeObject(TimeText.formatInfinity(micros));
            return;
        }
        startDay(Math.floorDiv(micros, MICROS_PER_DAY));
        long sinceMidnight = micros - day * MICROS_PER_DAY;
        int seconds = (int) (sinceMidnight / MICROS_PER_SECOND);
        int fraction = (int) (sinceMidnight - seconds * MICROS_PER_SECOND);
        int end = writeField('T', seconds / 3600, 2, dayLength);
        end = writeField(':', seconds / 60 % 60, 2, end);
        end = writeField(':', seconds % 60, 2, end);
        if (fraction != 0) {
            end = fraction % 1000 == 0 ? writeField('.', fraction / 1000, 3, end) : writeField('.', fraction, 6, end);
        }
        text[end] = 'Z';
        sink.writeUtf8(text, 0, end + 1);
    }

    private void startDay(long next) {
        if (next != day) {
            byte[] date = LocalDate.ofEpochDay(next).toString().getBytes(StandardCharsets.US_ASCII);
            System.arraycopy(date, 0, text, 0, date.length);
            day = next;
            dayLength = date.length;
        }
    }

    /** Writes {@code separator} and then {@code number} with {@code digits} digits, and returns the end index. */
    private int writeField(char separator, int number, int digits, int start) {
        text[start] = (byte) separator;
        for (int at = start + digits, rest = number; at > start; at--, rest /= 10) {
            text[at] = (byte) ('0' + rest % 10);
        }
        return start + digits + 1;
    }
}
