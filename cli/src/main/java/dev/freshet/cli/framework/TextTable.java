package dev.freshet.cli.framework;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Rows of text under headings, printed as aligned columns or as CSV. */
public final class TextTable {
    private static final Pattern NUMBER = Pattern.compile("[-+]?[\\d,]*\\.?\\d+([eE][-+]?\\d+)?%?");
    private static final Pattern NEEDS_QUOTES = Pattern.compile("[\",\r\n]");
    private static final String GAP = "  ";

    /** A longer cell is printed in full, but does not widen its column. */
    private static final int MAX_COLUMN_WIDTH = 60;

    /** One value, and the colour that a terminal shows it in. */
    public record Cell(String text, Terminal.Colour colour) {}

    private final List<Cell> headings;
    private final List<List<Cell>> rows = new ArrayList<>();
    private final int[] widths;
    private final boolean[] leftAligned;
    private boolean headerPrinted;

    public TextTable(String... headings) {
        this.headings = Stream.of(headings)
                .map(text -> new Cell(text, Terminal.Colour.BOLD))
                .toList();
        this.widths = Stream.of(headings).mapToInt(TextTable::getDisplayWidth).toArray();
        this.leftAligned = new boolean[headings.length];
    }

    /** Adds a row of {@link Cell}s, or of any values, which are shown as their text. */
    public TextTable addRow(Object... values) {
        List<Cell> row = Stream.of(values)
                .map(value -> value instanceof Cell cell ? cell : new Cell(value.toString(), Terminal.Colour.PLAIN))
                .toList();
        for (int i = 0; i < row.size(); i++) {
            String text = row.get(i).text();
            widths[i] = Math.max(widths[i], Math.min(MAX_COLUMN_WIDTH, getDisplayWidth(text)));
            leftAligned[i] |= !text.isEmpty()
                    && row.get(i).colour() != Terminal.Colour.FAINT
                    && !NUMBER.matcher(text).matches();
        }
        rows.add(row);
        return this;
    }

    /**
     * Prints the rows added since the last call, preceded by the headings on the first call, so that a large result can
     * be streamed.
     */
    public void printTable(Terminal terminal) {
        if (!headerPrinted) {
            terminal.printLine(alignRow(headings, terminal));
            terminal.printLine(terminal.colorize(
                    Terminal.Colour.FAINT,
                    IntStream.of(widths).mapToObj("-"::repeat).collect(Collectors.joining(GAP))));
            headerPrinted = true;
        }
        rows.forEach(row -> terminal.printLine(alignRow(row, terminal)));
        rows.clear();
    }

    public void printCsv(Terminal terminal) {
        Stream.concat(Stream.of(headings), rows.stream())
                .forEach(row ->
                        terminal.printLine(row.stream().map(TextTable::quoteCsv).collect(Collectors.joining(","))));
    }

    private String alignRow(List<Cell> row, Terminal terminal) {
        StringJoiner line = new StringJoiner(GAP);
        for (int i = 0; i < row.size(); i++) {
            Cell cell = row.get(i);
            String padding = " ".repeat(Math.max(0, widths[i] - getDisplayWidth(cell.text())));
            String text = terminal.colorize(cell.colour(), cell.text());
            line.add(leftAligned[i] ? text + padding : padding + text);
        }
        return line.toString().stripTrailing();
    }

    private static int getDisplayWidth(String text) {
        return Terminal.escapeControls(text)
                .codePoints()
                .map(letter -> Character.isIdeographic(letter) ? 2 : 1)
                .sum();
    }

    private static String quoteCsv(Cell cell) {
        return NEEDS_QUOTES.matcher(cell.text()).find() ? '"' + cell.text().replace("\"", "\"\"") + '"' : cell.text();
    }
}
