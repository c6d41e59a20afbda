package dev.freshet.simulation;

import dev.freshet.bus.BusMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;

/** Replaces Kafka. While faults are enabled, it loses, duplicates and reorders messages. */
final class SimulatedNetwork {
    private final Random random;
    private final List<BusMessage> inFlight = new ArrayList<>();
    private boolean injectsFaults = true;

    SimulatedNetwork(Random random) {
        this.random = random;
    }

    void disableFaults() {
        injectsFaults = false;
    }

    void send(BusMessage message) {
        if (!injectsFaults || random.nextInt(12) > 0) {
            inFlight.add(message);
        }
    }

    Optional<BusMessage> receive() {
        if (inFlight.isEmpty()) {
            return Optional.empty();
        }
        int next = injectsFaults && random.nextInt(4) == 0 ? random.nextInt(inFlight.size()) : 0;
        return Optional.of(injectsFaults && random.nextInt(12) == 0 ? inFlight.get(next) : inFlight.remove(next));
    }
}
