package dev.freshet.bench.formats;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Scenario;
import dev.freshet.bench.polls.Polls;
import dev.freshet.formats.parser.RecordBoundary;
import dev.freshet.formats.parser.ResumePoint;
import dev.freshet.model.catalog.Table;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** Measures what validating every field costs, what one invalid row costs, and what the new lines of a long log cost. */
public final class StrictnessScenario implements Scenario {
    private static final String INVALID_ROW = "2025-03-01 00:00:00,router0,eth0,3.7,0,0,0\n";

    @Override
    public String getName() {
        return "strictness";
    }

    @Override
    public String getDescription() {
        return "Strict reading against DuckDB alone, the cost of an invalid row, and of a log's new lines (rounds=5 files=72)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        int roundCount = options.getInt("rounds", 5);
        List<Path> files = Polls.generateFiles(0, 5, options.getInt("files", 72));
        try (ReaderComparison readers = new ReaderComparison()) {
            report.printWithMaximum(
                    "strictness",
                    compareWithEngine(readers, report, files.size() + " valid files", roundCount, files),
                    1.1,
                    "x");
            compareWithEngine(
                    readers, report, "one file of 10,000 rows", 40 * roundCount, Polls.generateFiles(0, 1, 1));

            Path valid = readers.resolveFile("valid.csv");
            readers.copyRows(
                    ReaderComparison.buildCsvScan(files.subList(0, Math.min(10, files.size())), ""),
                    valid,
                    "FORMAT csv");
            compareWithEngine(readers, report, "one large plain file", roundCount, List.of(valid));
            Path invalid = Files.writeString(
                    Files.copy(valid, readers.resolveFile("invalid.csv")), INVALID_ROW, StandardOpenOption.APPEND);
            double ratio = readers.compare(
                    report,
                    "the same with an invalid last row",
                    roundCount,
                    readers.useEngine(ReaderComparison.buildCsvScan(List.of(valid), "")),
                    readers.useFreshet("Freshet", "", List.of(invalid)));
            report.printWithMaximum("one invalid row", ratio, 2, "x");

            Path shortLog = Files.writeString(
                    readers.resolveFile("short.csv"), "polled_at,router,iface,in_octets,out_octets,errors,cpu\n");
            ratio = readers.compare(
                    report,
                    "1,000 new lines",
                    10 * roundCount,
                    appendLines(readers, "after a header", shortLog),
                    appendLines(readers, "after the large file", valid));
            report.printWithMaximum("a growing log", ratio, 1.2, "x");
        }
    }

    private static double compareWithEngine(
            ReaderComparison readers, BenchReport report, String label, int roundCount, List<Path> files)
            throws Exception {
        return readers.compare(
                report,
                label,
                roundCount,
                readers.useEngine(ReaderComparison.buildCsvScan(files, "")),
                readers.useFreshet("Freshet", "", files));
    }

    /** Finds the end of the new lines and loads them. One is invalid, so that its line number is needed. */
    private static ReaderComparison.Contender appendLines(ReaderComparison readers, String name, Path log)
            throws IOException {
        Table table = readers.defineTable("");
        ResumePoint start = findEnd(table, log, ResumePoint.START);
        Files.writeString(log, INVALID_ROW.replace("3.7", "3").repeat(999) + INVALID_ROW, StandardOpenOption.APPEND);
        return new ReaderComparison.Contender(
                name,
                () -> readers.loadFiles(
                        table,
                        List.of(ReaderComparison.toFeedFile(0, log)
                                .withSlice(start, findEnd(table, log, start).offset()))));
    }

    private static ResumePoint findEnd(Table table, Path log, ResumePoint start) {
        try {
            return RecordBoundary.findEnd(table.findFeed().orElseThrow(), log, start, Long.MAX_VALUE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
