package dev.freshet.formats.conversion;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/**
 * Decides, from the order of a file's rows, which instant each repeated local time means. It takes the values of one
 * column in file order, in microseconds, and resolves each run of consecutive repeated times separately.
 */
public final class RepeatedHourResolver {
    /** Logs are out of order by a few seconds, and clocks differ by as much. */
    private static final long TOLERANCE_MICROS = 60_000_000;

    private record Row(long recordIndex, long line, long earlier, long later) {}

    private final long writtenAt;
    private final LongConsumer earlierRecords;
    private final List<Row> run = new ArrayList<>();
    private OptionalLong previous = OptionalLong.empty();
    private long unresolvedCount;
    private long firstUnresolvedLine;

    /**
     * @param writtenAt the time at which the file was last written
     * @param earlierRecords receives, in ascending order, the index of each record that means the earlier instant
     */
    public RepeatedHourResolver(long writtenAt, LongConsumer earlierRecords) {
        this.writtenAt = writtenAt;
        this.earlierRecords = earlierRecords;
    }

    public void addRepeated(long recordIndex, long line, long earlier, long later) {
        if (!run.isEmpty() && Math.abs(earlier - run.get(0).earlier()) >= later - earlier) {
            finishRun(OptionalLong.empty());
            previous = OptionalLong.empty();
        }
        run.add(new Row(recordIndex, line, earlier, later));
    }

    public void addUnambiguous(long instant) {
        finishRun(OptionalLong.of(instant));
        previous = OptionalLong.of(instant);
    }

    public void finish() {
        finishRun(OptionalLong.empty());
    }

    /** Returns the number of rows that stay ambiguous, and so keep the later instant. */
    public long getUnresolvedCount() {
        return unresolvedCount;
    }

    public long getFirstUnresolvedLine() {
        return firstUnresolvedLine;
    }

    private void finishRun(OptionalLong next) {
        if (run.isEmpty()) {
            return;
        }
        int direction = findDirection(next);
        OptionalInt split = direction == 0 ? OptionalInt.empty() : findSplit(direction, next);
        for (int index = 0; index < run.size(); index++) {
            Row row = run.get(index);
            boolean laterIsInFuture =
                    row.later() > writtenAt + TOLERANCE_MICROS && row.earlier() <= writtenAt + TOLERANCE_MICROS;
            if (split.isPresent() ? (index < split.getAsInt()) == (direction > 0) : laterIsInFuture) {
                earlierRecords.accept(row.recordIndex());
            } else if (split.isEmpty() && unresolvedCount++ == 0) {
                firstUnresolvedLine = row.line();
            }
        }
        run.clear();
    }

    /** Returns 1 if the file ascends in time, -1 if it descends, and 0 if the rows around the run contradict each other. */
    private int findDirection(OptionalLong next) {
        long time = run.get(0).earlier();
        int before = Long.signum(time - previous.orElse(time));
        int after = Long.signum(next.orElse(time) - time);
        if (before != 0 || after != 0) {
            return Integer.signum(before + after);
        }
        return Integer.signum(IntStream.range(1, run.size())
                        .map(index -> Long.signum(getStep(index)))
                        .sum()
                // A single step does not tell the direction from the clock change.
                * (run.size() > 2 ? 1 : 0));
    }

    /** Returns the index of the first row after the clock change, in file order. */
    private OptionalInt findSplit(int direction, OptionalLong next) {
        int[] reversals = IntStream.range(1, run.size())
                .filter(index -> direction * getStep(index) < -TOLERANCE_MICROS)
                .limit(2)
                .toArray();
        if (reversals.length > 0) {
            return reversals.length == 1 ? OptionalInt.of(reversals[0]) : OptionalInt.empty();
        }
        Row first = run.get(0);
        Row last = run.get(run.size() - 1);
        if (previous.isPresent() && next.isPresent()) {
            // An hourly series has the same local time twice.
            return run.size() == 2 && getStep(1) == 0 ? OptionalInt.of(1) : OptionalInt.empty();
        }
        // The file ends or starts within the repeated period, and continues its neighbouring row without a gap.
        long maxStep = (first.later() - first.earlier()) / 2;
        if (previous.isPresent()
                && Math.abs((direction > 0 ? first.earlier() : first.later()) - previous.getAsLong()) <= maxStep) {
            return OptionalInt.of(run.size());
        }
        if (next.isPresent()
                && Math.abs(next.getAsLong() - (direction > 0 ? last.later() : last.earlier())) <= maxStep) {
            return OptionalInt.of(0);
        }
        return OptionalInt.empty();
    }

    private long getStep(int index) {
        return run.get(index).earlier() - run.get(index - 1).earlier();
    }
}
