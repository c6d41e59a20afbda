package dev.freshet.model.directory;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A reason why a raw table lacks rows or values that one of its files was meant to deliver. */
public record FileProblem(Kind kind, String path, String message) {
    /** The start of the {@link FileRecord#drift} entry that lists declared columns which a file lacks. */
    public static final String MISSING_COLUMNS_PREFIX = "Missing: ";

    private static final long MIN_REJECT_COUNT = 5;
    private static final double MIN_REJECT_RATIO = 0.1;
    private static final long ALWAYS_REPORTED_REJECT_COUNT = 1_000;

    public enum Kind {
        FILE_FAILED("file_failed"),
        COLUMN_MISSING("column_missing"),
        MANY_REJECTS("many_rejects"),
        LINE_LOST("line_lost"),
        /** Normal for a log that is being written, so it is a warning of {@code sync} and never an alert. */
        LINE_HELD_BACK("line_held_back");

        private final String alertKind;

        Kind(String alertKind) {
            this.alertKind = alertKind;
        }

        public String getAlertKind() {
            return alertKind;
        }
    }

    /**
     * The problems of a table's files at {@code now}, newest first. A failure lasts until the file is loaded or retracted;
     * the other kinds also end {@link Notice#LIFETIME} after the load.
     */
    public static List<FileProblem> findActive(Directory directory, Instant now) {
        return directory.getFileState().problemFiles().values().stream()
                .filter(file -> file.state() == FileRecord.State.FAILED
                        || now.isBefore(file.loadedAt().plus(Notice.LIFETIME)))
                .sorted(Comparator.comparing(FileRecord::loadedAt).reversed().thenComparing(FileRecord::path))
                .flatMap(file -> of(file).stream())
                .toList();
    }

    /** One message for each kind of {@link #findActive} that is an alert, which names the newest file and counts the others. */
    public static Map<Kind, String> summarize(Directory directory, Instant now) {
        Map<Kind, String> messages = summarizeAll(directory, now);
        messages.remove(Kind.LINE_HELD_BACK);
        return messages;
    }

    /** As {@link #summarize}, including the kinds that are not alerts. */
    public static Map<Kind, String> summarizeAll(Directory directory, Instant now) {
        Map<Kind, String> messages = new EnumMap<>(Kind.class);
        findActive(directory, now).stream()
                .collect(Collectors.groupingBy(FileProblem::kind))
                .forEach((kind, problems) -> messages.put(
                        kind,
                        problems.get(0).message()
                                + describeOthers(Math.max(
                                                problems.size(),
                                                kind == Kind.FILE_FAILED
                                                        ? directory
                                                                .getFileState()
                                                                .totals()
                                                                .failedCount()
                                                        : 0)
                                        - 1)));
        long failedCount = directory.getFileState().totals().failedCount();
        if (failedCount > 0) {
            messages.putIfAbsent(Kind.FILE_FAILED, failedCount + " files were not loaded; see system.files.");
        }
        return messages;
    }

    private static String describeOthers(long count) {
        return count == 0 ? "" : " The same applies to " + count + " more; see system.files.";
    }

    static List<FileProblem> of(FileRecord file) {
        String path = file.path();
        if (file.state() == FileRecord.State.FAILED) {
            return List.of(new FileProblem(
                    Kind.FILE_FAILED,
                    path,
                    path + " was not loaded. " + file.error().orElse("")));
        }
        List<FileProblem> problems = new ArrayList<>();
        for (String drift : file.drift()) {
            if (drift.startsWith(MISSING_COLUMNS_PREFIX)) {
                problems.add(new FileProblem(
                        Kind.COLUMN_MISSING,
                        path,
                        path + " lacks declared columns, which are NULL in its rows. " + drift));
            }
        }
        if (file.hasHeldBackLine()) {
            problems.add(
                    file.isSuperseded()
                            ? new FileProblem(
                                    Kind.LINE_LOST,
                                    path,
                                    path
                                            + " was overwritten while its last line, which had no line break, was held back; that line was not loaded. End each file with a line break.")
                            : new FileProblem(
                                    Kind.LINE_HELD_BACK,
                                    path,
                                    "The last line of " + path + " has no line break, and is not loaded yet."));
        }
        if (hasManyRejects(file)) {
            problems.add(new FileProblem(
                    Kind.MANY_REJECTS,
                    path,
                    path + " had " + file.rejected() + " of " + (file.rejected() + file.rows())
                            + " rows rejected; see system.rejects."));
        }
        return problems;
    }

    private static boolean hasManyRejects(FileRecord file) {
        long rejectCount = file.rejected();
        return rejectCount >= ALWAYS_REPORTED_REJECT_COUNT
                || (rejectCount > 0 && file.rows() == 0)
                || (rejectCount >= MIN_REJECT_COUNT
                        && (double) rejectCount >= MIN_REJECT_RATIO * (double) (rejectCount + file.rows()));
    }
}
