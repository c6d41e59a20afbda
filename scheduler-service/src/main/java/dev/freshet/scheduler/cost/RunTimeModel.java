package dev.freshet.scheduler.cost;

import dev.freshet.model.propagation.InputEstimate;
import java.time.Duration;

/**
 * Models a table's run time as {@code a + b * rows}, fitted to its recent jobs. Some updates read whole partitions and
 * others only new rows, so there is a regression for each row count, and the one with the smaller error is used.
 */
public final class RunTimeModel {
    private final LinearRegression byRows = new LinearRegression();
    private final LinearRegression byNewRows = new LinearRegression();

    public void recordRun(InputEstimate input, Duration runTime) {
        byRows.addSample(input.rowCount(), Seconds.of(runTime));
        byNewRows.addSample(input.newRowCount(), Seconds.of(runTime));
    }

    /** Always positive. */
    public double estimateSeconds(InputEstimate input) {
        return getBestFit() == byRows ? byRows.predict(input.rowCount()) : byNewRows.predict(input.newRowCount());
    }

    /** The run time of a job with no input. */
    public double getFixedCostSeconds() {
        return getBestFit().predict(0);
    }

    /** The weighted mean run time of the recent jobs. */
    public double getMeanSeconds() {
        return byRows.weight == 0 ? getFixedCostSeconds() : byRows.sumY / byRows.weight;
    }

    private LinearRegression getBestFit() {
        return byNewRows.error < byRows.error ? byNewRows : byRows;
    }

    /** Least squares with exponentially decaying weights. */
    private static final class LinearRegression {
        private static final double DECAY = 0.9;
        private static final double MIN_INTERCEPT = 0.001;
        private static final double MIN_SLOPE = 5e-9;

        private double weight;
        private double sumX;
        private double sumY;
        private double sumXx;
        private double sumXy;
        private double error;
        private double intercept = 0.01;
        private double slope = 1e-7;

        double predict(double x) {
            return intercept + slope * x;
        }

        void addSample(double x, double y) {
            error = error * DECAY + Math.abs(Math.log(predict(x) / Math.max(y, MIN_INTERCEPT)));
            weight = weight * DECAY + 1;
            sumX = sumX * DECAY + x;
            sumY = sumY * DECAY + y;
            sumXx = sumXx * DECAY + x * x;
            sumXy = sumXy * DECAY + x * y;
            double meanX = sumX / weight;
            double meanY = sumY / weight;
            if (meanX >= 1) {
                // Samples of one size do not determine the slope, so a prior attributes half of the time to the fixed
                // cost.
                double priorWeight = 0.01 * meanX * meanX * weight;
                double fitted =
                        (sumXy - sumX * meanY + priorWeight * meanY / meanX / 2) / (sumXx - sumX * meanX + priorWeight);
                slope = Math.max(MIN_SLOPE, Math.min(fitted, meanY / meanX));
            }
            intercept = Math.max(MIN_INTERCEPT, meanY - slope * meanX);
        }
    }
}
