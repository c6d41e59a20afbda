package dev.freshet.quality.anomaly;

import dev.freshet.model.definition.FilePattern;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.directory.FileRecords;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Analyses the file records of a raw table for its sources and their schedule. It reads no rows. */
public final class DeliveryHistory {
    /** Files that land within this many seconds of each other are one delivery. */
    private static final long DELIVERY_GAP_SECONDS = 20;

    private static final long MIN_INTERVAL_SECONDS = 60;
    private static final int MAX_FILE_COUNT = 20_000;

    /** Records are approximately in reverse order of arrival, so the recent files are among the first. */
    private static final int MAX_SCANNED_RECORD_COUNT = 2 * MAX_FILE_COUNT;

    private record DeliveredFile(FileRecord file, TimeRange range, FilePattern.PathCaptures captured) {}

    private final FilePattern pattern;
    private final List<DeliveredFile> files;

    public DeliveryHistory(FilePattern pattern, FileRecords records) {
        this.pattern = pattern;
        this.files = records.stream()
                .limit(MAX_SCANNED_RECORD_COUNT)
                .filter(file -> file.rows() > 0 && file.range().isPresent() && pattern.matches(file.path()))
                .sorted(Comparator.comparing(FileRecord::landedAt)
                        .thenComparing(FileRecord::path)
                        .reversed())
                .limit(MAX_FILE_COUNT)
                .map(file -> new DeliveredFile(file, file.range().orElseThrow(), pattern.extractCaptures(file.path())))
                .toList();
    }

    public List<String> getCaptures() {
        return pattern.getCaptureNames();
    }

    /** The captures that identify sources. Their values overlap in time, unlike those of a sequence number. */
    public List<String> findSourceCaptures() {
        return getCaptures().stream()
                .filter(capture -> {
                    Collection<TimeRange> spans = files.stream()
                            .collect(Collectors.toMap(
                                    file -> file.captured().values().get(capture),
                                    DeliveredFile::range,
                                    TimeRange::span))
                            .values();
                    return sumSeconds(spans) > 1.1 * sumSeconds(new TimeRanges(List.copyOf(spans)).ranges());
                })
                .toList();
    }

    /** If each source sends its own files, one may lag another by the median time span of a file. */
    public Duration estimateSourceSkew() {
        List<String> sources = findSourceCaptures();
        long sourceCount = files.stream()
                .map(file -> sources.stream().map(file.captured().values()::get).toList())
                .distinct()
                .count();
        return sources.isEmpty() || sourceCount == files.size()
                ? Duration.ZERO
                : files.stream()
                        .map(file -> file.range().getLength())
                        .sorted()
                        .toList()
                        .get(files.size() / 2);
    }

    /** When the next file becomes overdue, if the feed has a regular schedule. */
    public Optional<Instant> findOverdueTime() {
        return findOverdueFile().map(anomaly -> anomaly.range().end());
    }

    public Stream<Anomaly> findAnomalies(Instant now) {
        return Stream.concat(
                findDuplicates(),
                findOverdueFile().filter(anomaly -> !anomaly.range().end().isAfter(now)).stream());
    }

    /** Equal content with different captures or times may be intended, and is not reported. */
    private Stream<Anomaly> findDuplicates() {
        return files.stream()
                .collect(Collectors.groupingBy(
                        file -> List.of(file.file().contentHash(), file.range(), file.captured()),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .values()
                .stream()
                .filter(copies -> copies.size() > 1)
                .map(copies -> {
                    DeliveredFile first = copies.get(copies.size() - 1);
                    DeliveredFile last = copies.get(0);
                    TimeRange range = last.range().isBounded()
                            ? last.range()
                            : TimeRange.closed(
                                    first.file().landedAt(), last.file().landedAt());
                    return new Anomaly(
                            Anomaly.Kind.DUPLICATED_FILE,
                            last.file().path(),
                            range,
                            copies.size() + " deliveries of the content of "
                                    + first.file().path());
                });
    }

    private Optional<Anomaly> findOverdueFile() {
        SourceSeries arrivals = new SourceSeries("");
        long previous = Long.MIN_VALUE;
        for (int i = files.size() - 1; i >= 0; i--) {
            long second = files.get(i).file().landedAt().getEpochSecond();
            if (second > previous + DELIVERY_GAP_SECONDS) {
                arrivals.add(second, 1);
            }
            previous = second;
        }
        return ReportCadence.of(arrivals)
                .filter(cadence -> cadence.interval() >= MIN_INTERVAL_SECONDS)
                .map(cadence -> {
                    Instant last = files.get(0).file().landedAt();
                    return new Anomaly(
                            Anomaly.Kind.OVERDUE_FILE,
                            "",
                            new TimeRange(last, last.plusSeconds(cadence.getSilenceTimeout())),
                            "no file, though they land " + cadence.formatInterval());
                });
    }

    private static double sumSeconds(Collection<TimeRange> ranges) {
        return ranges.stream()
                .mapToDouble(range -> (double) range.getLength().toSeconds())
                .sum();
    }
}
