package dev.freshet.query.encoding;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.freshet.engine.result.JsonValues;
import dev.freshet.engine.result.ValueSink;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Buffers values as CSV lines, and writes only complete lines. */
final class CsvLineBuffer implements ValueSink {
    private static final Pattern FORMULA = Pattern.compile("[\\t\\r\\n]|\\s*[=+\\-@＝＋－＠]");
    private static final Pattern NUMBER = Pattern.compile("-\\d+(\\.\\d+)?(E-?\\d+)?");
    private static final int BATCH_BYTES = 8192;
    private static final int MAX_LONG_LENGTH = Long.toString(Long.MIN_VALUE).length();

    private final CsvEncoder.FormulaPolicy formulas;
    private final OutputStream out;
    private final TimestampText timestamps = new TimestampText();
    private byte[] lines = new byte[BATCH_BYTES];
    private int end;

    CsvLineBuffer(CsvEncoder.FormulaPolicy formulas, OutputStream out) {
        this.formulas = formulas;
        this.out = out;
    }

    @Override
    public void writeLong(long value) {
        reserve(MAX_LONG_LENGTH);
        end = NumberOutput.outputLong(value, lines, end);
        lines[end++] = ',';
    }

    @Override
    public void writeDouble(double value) {
        writeText(NumberOutput.toString(value, true));
    }

    @Override
    public void writeUtf8(byte[] utf8, int offset, int length) {
        boolean escaped = formulas == CsvEncoder.FormulaPolicy.ESCAPED
                && isFormula(new String(utf8, offset, length, StandardCharsets.UTF_8));
        if (escaped || needsQuotes(utf8, offset, length)) {
            String cell = new String(utf8, offset, length, StandardCharsets.UTF_8);
            byte[] quoted =
                    ((escaped ? "\"'" : "\"") + cell.replace("\"", "\"\"") + '"').getBytes(StandardCharsets.UTF_8);
            appendCell(quoted, 0, quoted.length);
        } else {
            appendCell(utf8, offset, length);
        }
    }

    @Override
    public void writeTimestamp(long micros) throws IOException {
        timestamps.write(micros, this);
    }

    @Override
    public void writeObject(@Nullable Object value) throws IOException {
        if (value == null) {
            appendCell(lines, 0, 0);
        } else if (value instanceof Double number) {
            writeDouble(number);
        } else {
            writeText(JsonValues.toText(value));
        }
    }

    void writeText(String cell) {
        byte[] utf8 = cell.getBytes(StandardCharsets.UTF_8);
        writeUtf8(utf8, 0, utf8.length);
    }

    void endLine() throws IOException {
        lines[end - 1] = '\n';
        if (end >= BATCH_BYTES) {
            flush();
        }
    }

    void flush() throws IOException {
        out.write(lines, 0, end);
        end = 0;
    }

    private void appendCell(byte[] bytes, int offset, int length) {
        reserve(length);
        System.arraycopy(bytes, offset, lines, end, length);
        end += length;
        lines[end++] = ',';
    }

    /** Ensures capacity for a cell of {@code length} bytes and its comma. */
    private void reserve(int length) {
        if (end + length >= lines.length) {
            lines = Arrays.copyOf(lines, Math.max(2 * lines.length, end + length + 1));
        }
    }

    private static boolean isFormula(String cell) {
        return FORMULA.matcher(cell).lookingAt() && !NUMBER.matcher(cell).matches();
    }

    /** Some spreadsheets also split cells at a semicolon or a tab. */
    private static boolean needsQuotes(byte[] utf8, int offset, int length) {
        for (int i = offset; i < offset + length; i++) {
            int character = utf8[i] & 0xff;
            if (character < ' ' || character == ',' || character == '"' || character == ';') {
                return true;
            }
        }
        return length == 0;
    }
}
