package dev.freshet.bench;

/** One benchmark. Every public class in this package or below that implements it is found and can be run by name. */
public interface Scenario {
    /** The argument of {@code bench/run} that selects it. */
    String getName();

    /** One line on what it measures, with the options that it takes. */
    String getDescription();

    /** Runs the benchmark, and throws if a result is wrong. A missed target is reported and does not throw. */
    void run(BenchOptions options, BenchReport report) throws Exception;
}
