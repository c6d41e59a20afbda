package dev.freshet.bench.scheduling;

import java.time.Duration;
import java.util.random.RandomGenerator;

/** The distribution of priorities over a warehouse's tables, and the fixed ratio of a job's run time. */
enum WorkloadShape {
    MIXED("priorities 1, 10 and 100 at random"),
    URGENT_IS_FREQUENT("frequent tables matter most"),
    URGENT_IS_RARE("tables of 8-hour feeds matter most"),
    EQUAL("equal priorities"),
    COSTLY_STARTS("as mixed, with half of each job's time fixed");

    final String description;

    WorkloadShape(String description) {
        this.description = description;
    }

    double drawPriority(Duration period, RandomGenerator random) {
        double draw = random.nextDouble();
        return switch (this) {
            case MIXED, COSTLY_STARTS -> draw < 0.05 ? 100 : draw < 0.25 ? 10 : 1;
            case URGENT_IS_FREQUENT -> period.toMinutes() <= 5 ? 10 : 1;
            case URGENT_IS_RARE -> period.toHours() >= 8 && draw < 0.5 ? 10 : 1;
            case EQUAL -> 1;
        };
    }

    /** In most shapes, the ratio falls as the period grows. */
    double getFixedCostRatio(Duration period) {
        return this == COSTLY_STARTS ? 0.5 : 0.3 / Math.sqrt((double) period.toMinutes());
    }
}
