package dev.freshet.model.directory;

import java.util.List;
import java.util.Optional;

/** A commit that has no version yet. */
public record CommitProposal(Commit.Kind kind, List<Change> changes, Optional<Commit.WorkStatistics> work) {
    public static CommitProposal of(Commit.Kind kind, Change... changes) {
        return new CommitProposal(kind, List.of(changes), Optional.empty());
    }
}
