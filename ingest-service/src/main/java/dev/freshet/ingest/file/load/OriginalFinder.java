package dev.freshet.ingest.file.load;

import dev.freshet.landing.ContentHash;
import dev.freshet.landing.LandingArea;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.FilePattern;
import dev.freshet.model.directory.FileKey;
import dev.freshet.model.directory.FileRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Finds the record that already holds the content of a file, or the beginning of it, under another path. */
final class OriginalFinder {
    private final Table table;
    private final FilePattern pattern;
    private final PlannedRecords records;
    private final LandingArea landing;

    OriginalFinder(Table table, FilePattern pattern, PlannedRecords records, LandingArea landing) {
        this.table = table;
        this.pattern = pattern;
        this.records = records;
        this.landing = landing;
    }

    /** The record with the same content as {@code file}; for a log, the longest whose content {@code file} begins with. */
    Optional<FileRecord> findPrefixRecord(FetchedFile file) throws IOException {
        ContentHash content = file.content();
        for (FileRecord record : records.findByKey(FileKey.ofContent(content.hash()))) {
            if (record.bytes() == content.bytes() && isEquivalentPath(record, file)) {
                return Optional.of(record);
            }
        }
        if (file.log().isEmpty()) {
            return Optional.empty();
        }
        List<FileRecord> candidates = LogFingerprints.listPrefixFingerprints(file.local(), content.bytes()).stream()
                .flatMap(fingerprint -> records.findByKey(FileKey.ofFingerprint(fingerprint)).stream())
                .filter(record -> record.bytes() < content.bytes() && isEquivalentPath(record, file))
                .sorted(Comparator.comparingLong(FileRecord::bytes))
                .toList();
        Optional<FileRecord> longest = Optional.empty();
        ContentHash prefix = ContentHash.EMPTY;
        for (FileRecord record : candidates) {
            prefix = prefix.concat(ContentHash.read(file.local(), prefix.bytes(), record.bytes()));
            longest = prefix.equals(ContentHash.of(record)) ? Optional.of(record) : longest;
        }
        return longest;
    }

    /**
     * The record of a log of which {@code file} is a shorter copy: one that is still being written, or that was taken
     * before the last lines of the log were loaded.
     */
    Optional<FileRecord> findLongerLog(FetchedFile file) throws IOException {
        String basePath = RotatedLogs.getBasePath(file.getPath());
        if (file.log().isEmpty() || basePath.equals(file.getPath())) {
            return Optional.empty();
        }
        String headHash = file.log().get().headHash();
        for (FileKey key : List.of(FileKey.ofPath(basePath), FileKey.ofSupersededPath(basePath))) {
            for (FileRecord record : records.findByKey(key)) {
                if (record.rows() > 0
                        && record.bytes() > file.content().bytes()
                        && isEquivalentPath(record, file)
                        && (headHash.isEmpty()
                                ? startsWith(record, file.content())
                                : record.log()
                                        .filter(log -> log.headHash().equals(headHash))
                                        .isPresent())) {
                    return Optional.of(record);
                }
            }
        }
        return Optional.empty();
    }

    private boolean startsWith(FileRecord record, ContentHash prefix) throws IOException {
        Optional<Path> local =
                landing.getDirectory().map(root -> root.resolve(record.path())).filter(Files::isReadable);
        return !record.isSuperseded()
                && local.isPresent()
                && ContentHash.read(local.get(), 0, prefix.bytes()).equals(prefix);
    }

    /** Whether equal content at the two paths means equal rows. A rotated log counts once under any {@code on_duplicate}. */
    private boolean isEquivalentPath(FileRecord record, FetchedFile file) {
        boolean isRotation = FileRules.isAppendMode(table.findFeed().orElseThrow())
                && !record.path().equals(file.getPath())
                && RotatedLogs.getBasePath(record.path()).equals(RotatedLogs.getBasePath(file.getPath()));
        return (isRotation || table.definition().skipsDuplicateFiles())
                && pattern.matches(record.path())
                && pattern.extractCaptures(record.path()).equals(pattern.extractCaptures(file.getPath()));
    }
}
