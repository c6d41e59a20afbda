package dev.freshet.e2e.chaos;

import java.util.Set;

/**
 * One fault to inject.
 *
 * @param targets the services, replicas and servers that it affects; faults with disjoint targets can be concurrent
 * @param repair returns without waiting for the services to recover
 */
record Fault(String name, Set<?> targets, Effect effect, Runnable inject, Runnable repair) {
    enum Effect {
        /** Updates must resume before it is repaired. */
        SURVIVABLE,
        /** Updates may wait until it is repaired. */
        OUTAGE,
        /** An outage that also loses the events which no subscriber has read. */
        EVENT_LOSS
    }
}
