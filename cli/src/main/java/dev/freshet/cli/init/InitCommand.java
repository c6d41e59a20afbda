package dev.freshet.cli.init;

import dev.freshet.cli.framework.BaseCommand;
import dev.freshet.cli.framework.ExitCode;
import dev.freshet.cli.framework.Terminal;
import dev.freshet.cli.framework.TextFormats;
import dev.freshet.formats.FeedFile;
import dev.freshet.formats.sample.FileStructure;
import dev.freshet.formats.sample.SampleReader;
import dev.freshet.model.definition.FilePattern;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "init",
        description = "Propose raw tables from sample files, test them on the samples, and write them to DIR/tables.",
        footer = {
            "  freshet init my-warehouse my-warehouse/feeds",
            "  freshet init my-warehouse ~/Downloads/sales-*.csv --first day"
        })
public final class InitCommand extends BaseCommand {
    /** Hidden files, the markers and temporary directories of Hadoop jobs, unfinished files, and documentation. */
    private static final Pattern IGNORED_PATH = Pattern.compile("(.*/)?[._].*|.*\\.(tmp|part|yaml|md)");

    @Parameters(
            index = "0",
            paramLabel = "DIR",
            description = "The warehouse directory. It is created if it is missing.")
    private Path warehouse = Path.of(".");

    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "FILE",
            description = "Sample files, or directories of them. Those outside DIR are copied to DIR/feeds.")
    private List<Path> samplePaths = new ArrayList<>();

    @Option(names = "--first", paramLabel = "day|month", description = "What a date such as 01/02/2024 starts with.")
    private Optional<DateOrder> order = Optional.empty();

    @Option(
            names = "--encoding",
            paramLabel = "NAME",
            description = "windows-1252, latin-1 or utf-16, if the files are not UTF-8.")
    private Optional<String> encoding = Optional.empty();

    @Option(names = "--dry-run", description = "Print the definitions and write nothing.")
    private boolean dryRun;

    private boolean succeeded = true;

    /** A table's samples, by their current or future paths in the warehouse. */
    private record TableSamples(String table, SampleSet set, Map<String, Path> files) {}

    @Override
    public Integer call() {
        if (encoding.filter(name -> !name.matches("utf-8|utf-16|windows-1252|latin-1"))
                .isPresent()) {
            throw new FreshetException(
                    ErrorCode.BAD_REQUEST,
                    "--encoding must be utf-8, utf-16, windows-1252 or latin-1, not '" + encoding.get() + "'.");
        }
        try {
            List<Path> samples = listSamples();
            try (SampleEngine engine = new SampleEngine(samples)) {
                Set<String> names = new HashSet<>();
                List<TableSamples> tables = new ArrayList<>();
                for (SampleSet set : SampleSet.group(detectStructures(engine, samples))) {
                    tables.add(assignPaths(IdentifierGenerator.makeUnique(set.proposeTableName(), names), set));
                }
                for (TableSamples table : tables) {
                    proposeTable(engine, table, proposePattern(table, tables));
                }
            }
        } catch (IOException e) {
            throw new FreshetException(ErrorCode.BAD_REQUEST, "Cannot read or write a file: " + e.getMessage(), e);
        }
        return succeeded ? ExitCode.OK : ExitCode.FAILED;
    }

    private List<Path> listSamples() throws IOException {
        Set<Path> samples = new TreeSet<>();
        for (Path path : samplePaths) {
            if (!Files.exists(path)) {
                throw new FreshetException(ErrorCode.BAD_REQUEST, "There is no file " + path + ".");
            }
            Path start = path.toRealPath();
            try (Stream<Path> found = Files.walk(start)) {
                found.filter(Files::isRegularFile)
                        .filter(file -> !IGNORED_PATH
                                        .matcher(start.relativize(file).toString())
                                        .matches()
                                && !file.endsWith("_SUCCESS"))
                        .forEach(samples::add);
            }
        }
        if (samples.isEmpty()) {
            throw new FreshetException(ErrorCode.BAD_REQUEST, "There is no sample file in " + samplePaths.get(0) + ".");
        }
        return List.copyOf(samples);
    }

    /** A job writes empty parts beside the others, so a file without records is an error only if there is no other. */
    private Map<Path, FileStructure> detectStructures(SampleEngine engine, List<Path> samples) {
        Map<Path, FileStructure> structures = new LinkedHashMap<>();
        List<Path> emptyFiles = new ArrayList<>();
        for (Path sample : samples) {
            try {
                FileStructure.detect(engine.createReader().session(), sample, encoding)
                        .ifPresentOrElse(structure -> structures.put(sample, structure), () -> emptyFiles.add(sample));
            } catch (FreshetException e) {
                reportError(sample + ": " + e.getMessage());
            }
        }
        for (Path file : emptyFiles) {
            if (structures.isEmpty()) {
                reportError(file + ": The file is empty.");
            } else {
                getTerminal().printNote(Terminal.escapeControls(file + " is empty, and was skipped."));
            }
        }
        return structures;
    }

    private TableSamples assignPaths(String table, SampleSet set) throws IOException {
        Path root = Files.exists(warehouse) ? warehouse.toRealPath() : warehouse.toAbsolutePath();
        Path directory = set.getCommonDirectory();
        Map<String, Path> files = new LinkedHashMap<>();
        for (Path file : set.files()) {
            files.put(
                    directory.startsWith(root)
                            ? root.relativize(file).toString()
                            : "feeds/" + table + "/" + directory.relativize(file),
                    file);
        }
        return new TableSamples(table, set, files);
    }

    /** A single sample that is alone in its directory is generalised to all files with its extension. */
    private String proposePattern(TableSamples table, List<TableSamples> allTables) throws IOException {
        List<String> paths = List.copyOf(table.files().keySet());
        String pattern = FilePatternGenerator.generatePattern(
                paths, table.set().getSourceNames().keySet(), order);
        if (paths.size() == 1 && pattern.equals(paths.get(0)) && pattern.contains("/") && !hasSiblings(pattern)) {
            return pattern.replaceFirst("/[^/.]+([^/]*)$", "/*$1");
        }
        FilePattern parsed = FilePattern.parse(pattern);
        Optional<TableSamples> overlapping = allTables.stream()
                .filter(other ->
                        !other.equals(table) && other.files().keySet().stream().anyMatch(parsed::matches))
                .findFirst();
        if (overlapping.isPresent() && paths.size() == 1) {
            return FilePatternGenerator.escapeLiteral(paths.get(0));
        }
        overlapping.ifPresent(other -> getTerminal()
                .printNote("The `files` of " + table.table() + " match samples of " + other.table()
                        + " too. Give each table its own directory."));
        return pattern;
    }

    private boolean hasSiblings(String path) throws IOException {
        Path file = warehouse.resolve(path);
        if (!Files.exists(file)) {
            return false;
        }
        try (Stream<Path> siblings = Files.list(Objects.requireNonNull(file.getParent()))) {
            return siblings.anyMatch(other -> !other.equals(file));
        }
    }

    private void proposeTable(SampleEngine engine, TableSamples table, String pattern) throws IOException {
        List<FeedFile> samples = new ArrayList<>();
        FilePattern parsed = FilePattern.parse(pattern);
        table.files().forEach((path, file) -> {
            FilePattern.PathCaptures captured = parsed.extractCaptures(path);
            samples.add(new FeedFile(
                    samples.size(), path, file, captured.values(), captured.fileTime(), Optional.empty(), 0));
        });
        String yaml = new TableProposer(engine, encoding, order)
                .proposeTable(table.set(), pattern, samples)
                .toYaml();
        Path definition = warehouse.resolve("tables").resolve(table.table() + ".yaml");
        getTerminal().printEscaped("# " + definition);
        getTerminal().printLine(yaml);
        if (table.set().getStructure().isUnstructured()) {
            reportError(
                    samples.get(0).path()
                            + ": No format was recognised: the lines have no consistent delimiter and match no known log format. "
                            + definition
                            + " was not written. Start from the definition above, and give `pattern` a group (?<name>...) for each column.");
            return;
        }
        SampleReader.TrialResult trial = engine.createReader().runTrial(engine.compile(yaml), samples);
        getTerminal()
                .printNote(table.table() + ": " + TextFormats.formatCount(trial.rows(), "row") + " from "
                        + TextFormats.formatCount(
                                samples.size() - trial.errors().size(), "file") + ", " + trial.rejected() + " rejected."
                        + trial.firstReject()
                                .map(first -> " " + Terminal.escapeControls(replaceKeysByOptions(first)))
                                .orElse(""));
        trial.errors().forEach((path, error) -> reportError(path + ": " + error));
        if (!dryRun && trial.errors().size() < samples.size()) {
            writeDefinition(definition, yaml, table);
        }
    }

    private void writeDefinition(Path definition, String yaml, TableSamples table) throws IOException {
        if (Files.exists(definition) && !Files.readString(definition).equals(yaml)) {
            reportError(definition + " exists and was not changed. Delete it to accept the proposal.");
            return;
        }
        int copiedCount = 0;
        for (Map.Entry<String, Path> sample : table.files().entrySet()) {
            Path target = warehouse.resolve(sample.getKey());
            if (!Files.exists(target)) {
                FileUtils.copyFile(sample.getValue().toFile(), target.toFile());
                copiedCount++;
            }
        }
        FileUtils.writeStringToFile(definition.toFile(), yaml, StandardCharsets.UTF_8);
        getTerminal()
                .printNote("Wrote " + definition
                        + (copiedCount == 0
                                ? ""
                                : " and copied " + TextFormats.formatCount(copiedCount, "sample") + " to its feed")
                        + ". Load it with `freshet serve " + quoteForShell(warehouse.toString()) + "`.");
    }

    private static String quoteForShell(String text) {
        return text.matches("[\\w./-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
    }

    /** The reader's messages name keys of the definition, which does not exist yet. */
    private static String replaceKeysByOptions(String message) {
        return message.replace("`csv.encoding`", "--encoding");
    }

    private void reportError(String message) {
        getTerminal().printError(replaceKeysByOptions(message));
        succeeded = false;
    }
}
