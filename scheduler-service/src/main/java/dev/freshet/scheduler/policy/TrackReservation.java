package dev.freshet.scheduler.policy;

import dev.freshet.scheduler.cost.DecayingLoad;
import dev.freshet.scheduler.cost.Seconds;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/**
 * Reserves tracks for short jobs while such jobs keep arriving. Jobs are bucketed by run time. The buckets below
 * {@code 1 / SHORT_JOB_FACTOR} of a job's run time get tracks in proportion to their load, and at least one. Short jobs
 * may use any track.
 */
public final class TrackReservation {
    private static final double SHORT_JOB_FACTOR = 4;

    /** A job that ends within this many seconds never counts as long. */
    private static final double MIN_LONG_JOB_SECONDS = 0.1;

    private static final double MIN_HISTORY_SECONDS = 60;
    private static final int BUCKET_COUNT = 24;

    /** The jobs with run times between two consecutive powers of two milliseconds. */
    private static final class RunTimeBucket {
        final DecayingLoad load = new DecayingLoad();
        double priority;
        Instant seenAt = Instant.EPOCH;
    }

    private final double borrowThreshold;
    private final List<RunTimeBucket> buckets =
            Stream.generate(RunTimeBucket::new).limit(BUCKET_COUNT).toList();

    public TrackReservation(double borrowThreshold) {
        this.borrowThreshold = borrowThreshold;
    }

    public static boolean isMuchShorter(double seconds, double otherSeconds) {
        return otherSeconds > MIN_LONG_JOB_SECONDS && seconds * SHORT_JOB_FACTOR <= otherSeconds;
    }

    public void recordJob(JobCandidate candidate, double seconds, Instant now) {
        RunTimeBucket bucket = buckets.get(getBucketIndex(seconds));
        bucket.load.addBusyTime(seconds, now);
        if (candidate.priority() >= bucket.priority || !isRecent(bucket, seconds, now)) {
            bucket.priority = candidate.priority();
            bucket.seenAt = now;
        }
    }

    /** Creates the admission test for new jobs. It is valid until a job starts or ends. */
    public Admission createAdmission(List<Double> runningEstimates, int trackCount, Instant now) {
        return new Admission(runningEstimates, trackCount, now);
    }

    public final class Admission {
        private final List<Double> runningEstimates;
        private final int trackCount;
        private final Instant now;
        private final double[] loadBelow = new double[BUCKET_COUNT + 1];

        private Admission(List<Double> runningEstimates, int trackCount, Instant now) {
            this.runningEstimates = runningEstimates;
            this.trackCount = trackCount;
            this.now = now;
            for (int i = 0; i < BUCKET_COUNT; i++) {
                loadBelow[i + 1] = loadBelow[i] + buckets.get(i).load.getMeanTrackCount(now);
            }
        }

        public boolean admits(JobCandidate candidate) {
            double shortJobPriority = findMaxShortJobPriority(candidate.estimatedSeconds());
            double lag = Seconds.between(candidate.waitingSince(), now)
                    + (candidate.backfill() ? 0 : candidate.gainSeconds());
            return candidate.priority() * lag >= borrowThreshold * shortJobPriority * candidate.estimatedSeconds()
                    || leavesReservedTracks(candidate.estimatedSeconds());
        }

        /** Whether a job of {@code estimate} seconds would leave the reserved tracks free. */
        public boolean leavesReservedTracks(double estimate) {
            int longJobCount = 0;
            for (double runningEstimate : runningEstimates) {
                longJobCount += isMuchShorter(runningEstimate, estimate) ? 0 : 1;
            }
            double shortLoadRatio = loadBelow[getBucketIndex(estimate / SHORT_JOB_FACTOR)]
                    / Math.max(loadBelow[BUCKET_COUNT], trackCount);
            return longJobCount == 0
                    || longJobCount < trackCount - Math.max(1, Math.round(trackCount * shortLoadRatio));
        }

        /** The greatest priority among the recent jobs that are much shorter than {@code estimate} seconds. */
        private double findMaxShortJobPriority(double estimate) {
            double shortJobPriority = 0;
            for (int i = estimate > MIN_LONG_JOB_SECONDS ? getBucketIndex(estimate / SHORT_JOB_FACTOR) : -1;
                    i >= 0;
                    i--) {
                RunTimeBucket bucket = buckets.get(i);
                if (bucket.priority > shortJobPriority && isRecent(bucket, estimate, now)) {
                    shortJobPriority = bucket.priority;
                }
            }
            return shortJobPriority;
        }
    }

    private static boolean isRecent(RunTimeBucket bucket, double estimate, Instant now) {
        return Seconds.between(bucket.seenAt, now) < Math.max(MIN_HISTORY_SECONDS, SHORT_JOB_FACTOR * estimate);
    }

    private static int getBucketIndex(double seconds) {
        return Math.max(0, Math.min(BUCKET_COUNT - 1, Math.getExponent(seconds * 1000)));
    }
}
