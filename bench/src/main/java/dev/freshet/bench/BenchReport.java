package dev.freshet.bench;

import java.util.Locale;

/** Prints a scenario's figures as they are measured. */
public final class BenchReport {
    public void printFigure(String label, double value, String unit) {
        printLine(label, formatNumber(value) + " " + unit);
    }

    /** Prints the median, minimum and maximum. */
    public void printFigure(String label, Samples samples, String unit) {
        printLine(
                label,
                "%s %s (%s to %s, n=%d)"
                        .formatted(
                                formatNumber(samples.getMedian()),
                                unit,
                                formatNumber(samples.getPercentile(0)),
                                formatNumber(samples.getPercentile(100)),
                                samples.size()));
    }

    public void printWithMaximum(String label, double value, double target, String unit) {
        printWithTarget(label, value, unit, "at most " + formatNumber(target), value <= target);
    }

    public void printWithMinimum(String label, double value, double target, String unit) {
        printWithTarget(label, value, unit, "at least " + formatNumber(target), value >= target);
    }

    public void printLine(String label, String text) {
        System.out.printf("  %-58s %s%n", label, text);
    }

    private void printWithTarget(String label, double value, String unit, String target, boolean isMet) {
        printLine(
                label, "%s %s  [target %s: %s]".formatted(formatNumber(value), unit, target, isMet ? "met" : "MISSED"));
    }

    private static String formatNumber(double value) {
        return String.format(
                Locale.ROOT, Math.abs(value) >= 100 ? "%,.0f" : Math.abs(value) >= 10 ? "%.1f" : "%.2f", value);
    }
}
