package dev.freshet.bench.polls;

import dev.freshet.testkit.Deployment;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** Freshet as users run it: files appear in the landing directory, and results are read over HTTP. */
public final class FreshetSystem implements BenchmarkedSystem {

    private final Deployment deployment;
    private long version;

    /** Takes a started deployment on which the workload is defined. */
    public FreshetSystem(Deployment deployment) {
        this.deployment = deployment;
        deployment.sync();
    }

    @Override
    public void backfill(List<Path> files) throws IOException {
        for (Path file : files) {
            Polls.landFile(deployment, file);
        }
        deployment.sync();
        version = deployment.getTableStatus("region_1h").get("version").asLong();
    }

    @Override
    public void loadLiveFile(Path file, Instant minute) throws IOException {

        Polls.landFile(deployment, file);
        do {
            awaitNewVersion();
        } while (Polls.countRowsFrom(deployment, minute.truncatedTo(ChronoUnit.HOURS))
                != BenchmarkedSystem.countExpectedRows(minute));
    }

    @Override
    public List<Long> queryTotals() {
        return deployment.queryRow(Polls.TOTALS).stream().map(Long.class::cast).toList();
    }

    @Override
    public void close() {
        deployment.close();
    }

    private void awaitNewVersion() {
        long seen = version;
        while (version == seen) {

            deployment
                    .api()
                    .get("/v1/tables/region_1h/history?wait=30s&after=" + seen)
                    .requireSuccess()
                    .json()
                    .get("commits")
                    .forEach(commit -> version = commit.get("version").asLong());
        }
    }
}
