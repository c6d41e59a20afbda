package dev.freshet.scheduler.sync;

/** The state of one table in a sync. */
sealed interface SyncProgress {
    record Complete() implements SyncProgress {}

    /** It will complete without intervention. */
    record Behind(String reason) implements SyncProgress {}

    /** It cannot complete until an operator intervenes. */
    record Blocked(String reason) implements SyncProgress {}
}
