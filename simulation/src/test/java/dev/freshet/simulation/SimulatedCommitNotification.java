package dev.freshet.simulation;

import dev.freshet.bus.BusMessage;
import dev.freshet.model.directory.Commit;
import dev.freshet.store.Warehouse;

/** A commit notification that carries the commit, as after its signature is verified. */
record SimulatedCommitNotification(String tableId, Commit commit) implements BusMessage {
    /** Returns whether {@code process} now has the commit's version. */
    boolean deliverTo(Warehouse process) {
        return process.getLog(tableId).applyRemoteCommit(commit);
    }
}
