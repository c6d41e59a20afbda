package dev.freshet.standalone.demo;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;

/** A simulated router. Every reading is a pure function of the time, so a late or repeated file has the same values. */
record Router(int number, String name, String city, String region) {
    static final List<Router> ALL = List.of(
            new Router(0, "nyc1", "New York", "east"),
            new Router(1, "nyc2", "New York", "east"),
            new Router(2, "atl1", "Atlanta", "east"),
            new Router(3, "chi1", "Chicago", "east"),
            new Router(4, "den1", "Denver", "west"),
            new Router(5, "sea1", "Seattle", "west"),
            new Router(6, "sfo1", "San Francisco", "west"),
            new Router(7, "lax1", "Los Angeles", "west"));
    static final List<String> INTERFACES = List.of("ge-0/0/0", "ge-0/0/1");

    private static final double DAY_SECONDS = (double) Duration.ofDays(1).toSeconds();
    private static final double RIPPLE_SECONDS = 2_220;
    private static final long COUNTER_SIZE = 1L << 32;

    /** The 32-bit counter of an interface: the integral of a rate that follows the time of day. */
    long getOctets(int iface, Instant time) {
        double octetsPerSecond = 4e7 + 9e6 * ((number * 3 + iface * 5) % 7);
        double seconds = (double) time.getEpochSecond()
                + integrateOscillation(time, DAY_SECONDS, 0.45)
                + integrateOscillation(time, RIPPLE_SECONDS, 0.06);
        return (long) (octetsPerSecond * seconds) % COUNTER_SIZE;
    }

    double getCpuPercent(Instant time) {
        return 40
                + 22 * Math.cos(getPhase(time, DAY_SECONDS))
                + 8 * createRandom(time).nextDouble();
    }

    /** Where its MPLS path ends. */
    Router getEgress() {
        return ALL.get((number + 3) % ALL.size());
    }

    double getDelayMillis(Instant time) {
        return 12 + 7 * number + 3 * createRandom(time).nextDouble();
    }

    /** Whether a link of it flaps, which it does for about one five-minute slot in fifty. */
    boolean isFlapping(Instant time) {
        return createRandom(Instant.ofEpochSecond(time.getEpochSecond() / 300)).nextInt(50) == 0;
    }

    SplittableRandom createRandom(Instant time) {
        return new SplittableRandom(time.getEpochSecond() * ALL.size() + number);
    }

    private double integrateOscillation(Instant time, double period, double amplitude) {
        return amplitude * period / (2 * Math.PI) * Math.sin(getPhase(time, period));
    }

    private double getPhase(Instant time, double period) {
        return 2 * Math.PI * ((double) time.getEpochSecond() / period + 0.2 - 0.02 * number);
    }
}
