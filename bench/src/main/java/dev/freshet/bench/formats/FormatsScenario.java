package dev.freshet.bench.formats;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Scenario;
import dev.freshet.bench.polls.Polls;
import dev.freshet.engine.Sql;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;

/** Compares each format with the engine's own typed reading of it, or with plain CSV where the engine cannot read it. */
public final class FormatsScenario implements Scenario {
    private static final String PATTERN =
            "^(?<polled_at>[^,]+),(?<router>\\w+),(?<iface>\\w+),(?<in_octets>\\d+),(?<out_octets>\\d+),(?<errors>\\d+),(?<cpu>.+)$";
    private static final String CSV = "FORMAT csv";
    private static final String JSON = "FORMAT json";
    private static final String JSON_ARRAY = "FORMAT json, ARRAY true";
    private static final String W3C_COLUMNS = ReaderComparison.COLUMNS.replace(
            "polled_at: timestamp",
            "date: date, time: text, polled_at: {type: timestamp, expr: \"date || ' ' || time\"}");

    /** Changes a file that the engine has written. */
    private interface Rewriter {
        void rewrite(Path file) throws IOException;
    }

    /**
     * @param name also the extension of its files, from which the engine infers gzip and zstd
     * @param keys those of the table's definition
     * @param engineScan empty if the engine cannot read the format
     */
    private record Form(
            String name,
            String selectList,
            String copyOptions,
            Rewriter rewriter,
            String keys,
            Optional<Function<List<Path>, String>> engineScan) {
        Form(String name, String copyOptions, String keys, Function<List<Path>, String> engineScan) {
            this(name, "*", copyOptions, file -> {}, keys, Optional.of(engineScan));
        }
    }

    private static final List<Form> FORMS = List.of(
            new Form("csv", CSV, "", scanCsv("")),
            new Form("csv.gz", CSV, "", scanCsv("")),
            new Form("csv.zst", CSV, "", scanCsv("")),
            new Form("json", JSON, "format: json", scanJson("newline_delimited")),
            new Form(
                    "parquet",
                    "FORMAT parquet",
                    "format: parquet",
                    files -> "FROM read_parquet(" + Sql.formatFileList(files) + ")"),
            new Form(
                    "log",
                    "FORMAT csv, HEADER false",
                    "format: lines\npattern: '" + PATTERN + "'",
                    FormatsScenario::scanLines),
            new Form("array.json", JSON_ARRAY, "format: json", scanJson("array")),
            new Form(
                    "concatenated.json",
                    "*",
                    JSON,
                    rewriteText(text -> text.replace("\n", "")),
                    "format: json",
                    Optional.of(scanJson("unstructured"))),
            new Form(
                    "pretty.json",
                    "*",
                    JSON,
                    rewriteText(text ->
                            text.replace("{", "{\n  ").replace(",", ",\n  ").replace("}", "\n}")),
                    "format: json",
                    Optional.of(scanJson("unstructured"))),
            new Form(
                    "records.json",
                    "*",
                    JSON_ARRAY,
                    rewriteText(text -> "{\"Records\": " + text + "}"),
                    "format: json\nrecords: $.Records",
                    Optional.of(FormatsScenario::scanEnvelopes)),
            new Form(
                    "escapes.csv",
                    "* REPLACE (iface || ' 5\"' AS iface)",
                    "FORMAT csv, ESCAPE '\\'",
                    file -> {},
                    "csv: {escape: '\\'}",
                    Optional.of(scanCsv(", escape = '\\'"))),
            new Form(
                    "unquoted.tsv",
                    "FORMAT csv, DELIMITER '\t'",
                    "csv: {quote: ''}",
                    scanCsv(", delim = '\t', quote = ''")),
            new Form(
                    "comments.csv",
                    "*",
                    CSV,
                    rewriteText(text -> text.replace("0\n", "0\n# note\n")),
                    "csv: {comment: '#'}",
                    Optional.of(scanCsv(", comment = '#'"))),
            new Form(
                    "epoch_ns.csv",
                    "* REPLACE (epoch_ns(polled_at) AS polled_at)",
                    CSV,
                    file -> {},
                    ReaderComparison.COLUMNS
                            .replace("timestamp", "{type: timestamp, format: epoch_ns}")
                            .replace("bigint", "ubigint"),
                    Optional.of(files -> "SELECT * REPLACE (make_timestamp(polled_at::BIGINT // 1000) AS polled_at) "
                            + scanCsv("")
                                    .apply(files)
                                    .replace("'TIMESTAMP'", "'BIGINT'")
                                    .replace("octets: 'BIGINT'", "octets: 'UBIGINT'"))),
            new Form(
                    "footer.csv",
                    "*",
                    CSV,
                    rewriteText(text -> text + "Summary\nflows\n1\n"),
                    "csv: {footer: ^Summary$}",
                    Optional.empty()),
            new Form(
                    "w3c.log",
                    "*",
                    CSV,
                    rewriteText(text -> "#Fields: "
                            + text.replaceFirst("polled_at", "date time").replace(',', ' ')),
                    W3C_COLUMNS,
                    Optional.empty()),
            new Form(
                    "no-year.csv",
                    "* REPLACE (strftime(polled_at, '%b %d %H:%M:%S') AS polled_at)",
                    CSV,
                    file -> {},
                    ReaderComparison.COLUMNS.replace("timestamp", "{type: timestamp, format: '%b %d %H:%M:%S'}"),
                    Optional.empty()),
            new Form("csv.zip", "*", CSV, FormatsScenario::compressZip, "", Optional.empty()),
            new Form("csv.bz2", "*", CSV, compressWith(CompressorStreamFactory.BZIP2), "", Optional.empty()),
            new Form("csv.xz", "*", CSV, compressWith(CompressorStreamFactory.XZ), "", Optional.empty()));

    @Override
    public String getName() {
        return "formats";
    }

    @Override
    public String getDescription() {
        return "Each file format, and many small files, against DuckDB alone (rounds=3 files=20 small=10000 only=REGEX)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        int roundCount = options.getInt("rounds", 3);
        String selection = options.getString("only", ".*");
        List<Path> source = Polls.generateFiles(0, 5, options.getInt("files", 20));
        try (ReaderComparison readers = new ReaderComparison()) {
            List<Path> plainFiles = writeFiles(readers, source, FORMS.get(0));
            for (Form form : FORMS.stream()
                    .filter(candidate -> candidate.name().matches(selection))
                    .toList()) {
                List<Path> files = writeFiles(readers, source, form);
                ReaderComparison.Contender baseline = form.engineScan()
                        .map(scan -> readers.useEngine(scan.apply(files)))
                        .orElseGet(() -> readers.useFreshet("plain CSV", "", plainFiles));
                double ratio = readers.compare(
                        report, form.name(), roundCount, baseline, readers.useFreshet("Freshet", form.keys(), files));
                report.printWithMaximum(
                        form.name() + " against " + baseline.name(),
                        ratio,
                        form.engineScan().isPresent() ? 1.5 : 2,
                        "x");
            }
            if ("small".matches(selection)) {
                List<Path> files = writeSmallFiles(readers, options.getInt("small", 10_000));
                readers.compare(
                        report,
                        files.size() + " files of 10 rows",
                        1,
                        readers.useEngine(scanCsv("").apply(files)),
                        readers.useFreshet("Freshet", "", files));
            }
        }
    }

    private static List<Path> writeFiles(ReaderComparison readers, List<Path> source, Form form) {
        return IntStream.range(0, source.size())
                .parallel()
                .mapToObj(index -> {
                    Path file = readers.resolveFile(index + "." + form.name());
                    readers.copyRows(
                            "SELECT " + form.selectList() + " " + scanCsv("").apply(List.of(source.get(index))),
                            file,
                            form.copyOptions());
                    try {
                        form.rewriter().rewrite(file);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                    return file;
                })
                .toList();
    }

    private static List<Path> writeSmallFiles(ReaderComparison readers, int count) throws IOException {
        Path first = readers.resolveFile("small.csv");
        readers.copyRows(scanCsv("").apply(Polls.generateFiles(0, 1, 1)) + " LIMIT 10", first, CSV);
        List<Path> files = new ArrayList<>();
        for (int index = 0; index < count; index++) {
            files.add(Files.copy(first, readers.resolveFile("small" + index + ".csv")));
        }
        return files;
    }

    private static Rewriter rewriteText(UnaryOperator<String> change) {
        return file -> Files.writeString(file, change.apply(Files.readString(file)));
    }

    private static Rewriter compressWith(String codec) {
        return file -> {
            byte[] content = Files.readAllBytes(file);
            try (OutputStream out = new CompressorStreamFactory()
                    .createCompressorOutputStream(codec, new BufferedOutputStream(Files.newOutputStream(file)))) {
                out.write(content);
            }
        };
    }

    private static void compressZip(Path file) throws IOException {
        byte[] content = Files.readAllBytes(file);
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(file))) {
            out.putNextEntry(new ZipEntry("polls.csv"));
            out.write(content);
        }
    }

    private static Function<List<Path>, String> scanCsv(String options) {
        return files -> ReaderComparison.buildCsvScan(files, options);
    }

    private static Function<List<Path>, String> scanJson(String framing) {
        return files -> "FROM read_json(" + Sql.formatFileList(files) + ", format = '" + framing + "', columns = "
                + ReaderComparison.TYPES + ")";
    }

    private static String scanEnvelopes(List<Path> files) {
        return "SELECT unnest(Records, recursive := true) FROM read_json(" + Sql.formatFileList(files)
                + ", format = 'unstructured', columns = {Records: '" + getStructType() + "[]'})";
    }

    private static String scanLines(List<Path> files) {
        return "SELECT unnest(regexp_extract(line, " + Sql.quoteString(PATTERN.replace("(?<", "(?P<"))
                + ", ['polled_at', 'router', 'iface', 'in_octets', 'out_octets', 'errors', 'cpu'])::" + getStructType()
                + ") FROM read_csv(" + Sql.formatFileList(files)
                + ", auto_detect = false, header = false, delim = '', columns = {line: 'VARCHAR'})";
    }

    private static String getStructType() {
        return "STRUCT(" + ReaderComparison.TYPES.replaceAll("[{}:']", "") + ")";
    }
}
