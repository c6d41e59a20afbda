package dev.freshet.quality.profile;

import dev.freshet.checks.ViolationCount;
import dev.freshet.model.schema.Column;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Searches column sets in order of size for the minimal keys and dependencies that approximately hold in a sample. */
public final class DependencySearch {
    private static final int MAX_KEY_SIZE = 3;
    private static final int MAX_DETERMINANT_SIZE = 2;

    /**
     * A group of one row satisfies any dependency, so a proposal needs this many repeated rows, of which
     * {@link #MIN_AGREEMENT_RATIO} must agree.
     */
    private static final int MIN_REPEAT_COUNT = 5;

    private static final double MIN_AGREEMENT_RATIO = 0.8;

    private final HashedSample sample;
    private final List<Column> columns;
    private final double confidence;
    private final List<TableProfile.Proposal> candidates = new ArrayList<>();

    public DependencySearch(HashedSample sample, List<Column> columns, double confidence) {
        this.sample = sample;
        this.columns = columns;
        this.confidence = confidence;
    }

    /** Returns keys first, then by column count and violation count. */
    public List<TableProfile.Proposal> findProposals() {
        for (int size = 0; size <= MAX_KEY_SIZE && sample.getRowCount() > 1; size++) {
            visitColumnSets(List.of(), sample.createSingleGroup(), 0, size);
        }
        return candidates.stream()
                .sorted(Comparator.comparing((TableProfile.Proposal proposal) ->
                                proposal.to().isPresent())
                        .thenComparing(proposal -> proposal.from().size())
                        .thenComparing(TableProfile.Proposal::violations))
                .toList();
    }

    private void visitColumnSets(List<String> columnSet, HashedSample.Groups groups, int firstIndex, int size) {
        if (columnSet.size() == size) {
            evaluateColumnSet(columnSet, groups);
            return;
        }
        for (int column = firstIndex; column < columns.size(); column++) {
            String name = columns.get(column).name();
            List<String> extendedSet =
                    Stream.concat(columnSet.stream(), Stream.of(name)).toList();
            // Floating-point columns are distinct by chance, and a determined column is redundant.
            if (!columns.get(column).type().matches("DOUBLE|FLOAT")
                    && !isImplied(extendedSet, Optional.empty())
                    && !isImplied(columnSet, Optional.of(name))) {
                visitColumnSets(extendedSet, sample.refineGroups(groups, column), column + 1, size);
            }
        }
    }

    private void evaluateColumnSet(List<String> columnSet, HashedSample.Groups groups) {
        long repeatCount = groups.countRepeats();
        if (!columnSet.isEmpty() && addIfConfident(columnSet, Optional.empty(), repeatCount)) {
            return;
        }
        for (int column = 0;
                column < columns.size() && columnSet.size() <= MAX_DETERMINANT_SIZE && repeatCount >= MIN_REPEAT_COUNT;
                column++) {
            Optional<String> to = Optional.of(columns.get(column).name());
            if (!columnSet.contains(to.get()) && !isImplied(columnSet, to)) {
                long violationCount = sample.countViolations(groups, column);
                if ((double) violationCount <= (1 - MIN_AGREEMENT_RATIO) * (double) repeatCount) {
                    addIfConfident(columnSet, to, violationCount);
                }
            }
        }
    }

    private boolean addIfConfident(List<String> from, Optional<String> to, long violationCount) {
        ViolationCount count = new ViolationCount(sample.getRowCount(), violationCount);
        return !count.isBelow(confidence) && candidates.add(TableProfile.Proposal.of(from, to, count));
    }

    /** Whether a subset of {@code from} is already known to be a key, or to determine {@code to}. */
    private boolean isImplied(List<String> from, Optional<String> to) {
        return candidates.stream()
                .anyMatch(candidate -> candidate.to().equals(to) && from.containsAll(candidate.from()));
    }
}
