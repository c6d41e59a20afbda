package dev.freshet.ingest.file;

import dev.freshet.ingest.feed.CommitOutcomes;
import dev.freshet.ingest.feed.IngestContext;
import dev.freshet.landing.LandedFile;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.CommitProposal;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.Notice;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import dev.freshet.store.log.TableLog;
import dev.freshet.tables.feed.WaitingFileStore;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Stores the state of a feed apart from its rows: the safe edge, the backlog flag, the fault and the waiting files. */
final class FeedStatusWriter {
    /** A backlog advances the oldest arrival time with every batch, so it is committed only in steps of this size. */
    private static final Duration WAITING_SINCE_STEP = Duration.ofSeconds(5);

    /** Limits the commits for a set of unmatched files that keeps changing. */
    private static final Duration MIN_NOTICE_INTERVAL = Duration.ofMinutes(1);

    private final Table table;
    private final TableLog log;
    private final WaitingFileStore waitingFiles;
    private final InstantSource clock;

    /** The content of the stored report, once it has been read. Only {@link #writeReport} uses it. */
    private @Nullable List<LandedFile> reportedFiles;

    FeedStatusWriter(Table table, IngestContext context) {
        this.table = table;
        this.log = context.warehouse().getLog(table);
        this.waitingFiles = new WaitingFileStore(context.warehouse().getStore());
        this.clock = context.clock();
    }

    /** Commits what differs from the table's state. {@code latestProgress} is called for each attempt to commit. */
    void commitProgress(FeedStateMachine.Progress progress, Supplier<FeedStateMachine.Progress> latestProgress) {
        if (buildProposal(log.getCached(), progress).isPresent()) {
            CommitOutcomes.requireKnown(log.commit(head -> buildProposal(head, latestProgress.get())));
        }
    }

    /** Publishes {@code files} as waiting. It writes nothing if they are the ones already published. Not thread-safe. */
    void writeReport(List<LandedFile> files) {
        if (reportedFiles == null) {
            reportedFiles = waitingFiles.read(table);
        }
        if (!files.equals(reportedFiles)) {
            waitingFiles.write(table, files);
            reportedFiles = files;
        }
        Instant now = clock.instant();
        Optional<Instant> since =
                files.stream().map(file -> Times.min(file.changedAt(), now)).min(Comparator.naturalOrder());
        if (isOutdated(log.getCached(), since)) {
            CommitOutcomes.requireKnown(log.commit(head -> isOutdated(head, since)
                    ? Optional.of(CommitProposal.of(Commit.Kind.EDGE, new Change.SetWaitingSince(since)))
                    : Optional.empty()));
        }
    }

    private boolean isNoticeOutdated(Directory directory, Optional<String> message) {
        Optional<Notice> notice = directory.marks().notices().stream()
                .filter(candidate -> candidate.kind().equals(Notice.UNMATCHED_FILES))
                .findFirst();
        return (notice.isPresent() && message.isPresent())
                ? !notice.get().message().equals(message.get())
                        && clock.instant().isAfter(notice.get().createdAt().plus(MIN_NOTICE_INTERVAL))
                : notice.isPresent() != message.isPresent();
    }

    private static boolean isOutdated(Directory directory, Optional<Instant> since) {
        Optional<Instant> committed = directory.marks().waitingSince();
        return (committed.isPresent() && since.isPresent())
                ? since.get().isAfter(committed.get().plus(WAITING_SINCE_STEP))
                : !committed.equals(since);
    }

    private Optional<CommitProposal> buildProposal(Directory head, FeedStateMachine.Progress progress) {
        List<Change> changes = new ArrayList<>();
        progress.pending().ifPresent(pending -> changes.addAll(pending.buildChanges(table, head)));
        if (table.definition().keep().isEmpty()) {
            // Only expiry reads the flag, so setting it does not justify a commit.
            changes.remove(new Change.SetBacklog(true));
        }
        Optional<String> fault = progress.fault();
        if (!fault.equals(head.marks().feedError())
                && (fault.isPresent() || progress.pending().isPresent())) {
            changes.add(new Change.SetFeedError(fault));
            if (fault.isEmpty() && !table.findFeed().orElseThrow().load()) {
                // A dependent may have read the view as empty before the fault was detected.
                changes.add(new Change.Stamp(TimeRanges.ALL));
            }
        }
        if (progress.pending().isPresent() && isNoticeOutdated(head, progress.unmatchedFiles())) {
            changes.add(new Change.Notify(Notice.UNMATCHED_FILES, progress.unmatchedFiles()));
        }
        return changes.isEmpty() || head.getWorkingContents().revision() != table.revision()
                ? Optional.empty()
                : Optional.of(new CommitProposal(Commit.Kind.EDGE, changes, Optional.empty()));
    }
}
