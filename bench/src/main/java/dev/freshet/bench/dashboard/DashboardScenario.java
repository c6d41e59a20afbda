package dev.freshet.bench.dashboard;

import com.microsoft.playwright.Page;
import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Samples;
import dev.freshet.bench.Scenario;
import dev.freshet.testkit.Chromium;
import dev.freshet.testkit.Server;
import java.util.List;
import java.util.Objects;

/** The time from an empty tab, with nothing cached, to a rendered dashboard page. */
public final class DashboardScenario implements Scenario {
    private static final int LEVELS = 4;
    private static final int WARM_UPS = 2;
    private static final int RUNS = 7;

    /** Returns the page's clock after the first frame that has the given number of elements. */
    private static final String RENDER_TIME_SCRIPT = """
            ([selector, least]) => new Promise((done) => {
              const look = () => document.querySelectorAll(selector).length >= least
                ? setTimeout(() => done(performance.now()))
                : requestAnimationFrame(look);
              requestAnimationFrame(look);
            })""";

    private record PageCase(String label, String address, String selector, int elements) {}

    @Override
    public String getName() {
        return "dashboard";
    }

    @Override
    public String getDescription() {
        return "Time to draw the overview and the lineage in Chromium (tables=1400)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) {
        int feeds = options.getInt("tables", 1400) / LEVELS;
        try (Chromium chromium = new Chromium();
                Server server = createWarehouse(feeds)) {
            server.start().sync();
            for (PageCase pageCase : List.of(
                    new PageCase("overview", "/", "tbody tr", Math.min(50, feeds)),
                    new PageCase("lineage of all tables", "/#/lineage", ".canvas a", feeds * LEVELS),
                    new PageCase(
                            "lineage of the table most read",
                            "/#/lineage/level0_0",
                            ".canvas a",
                            1 + feeds * (LEVELS - 1)),
                    new PageCase("lineage of one chain, as a graph", "/#/lineage/level3_1", ".box", LEVELS + 1))) {
                Samples samples = new Samples();
                for (int run = -WARM_UPS; run < RUNS; run++) {
                    double millis = measureRenderMillis(chromium, server, pageCase);
                    if (run >= 0) {
                        samples.add(millis);
                    }
                }
                report.printFigure(pageCase.label(), samples, "ms");
                report.printWithMaximum(pageCase.label() + ", median", samples.getMedian(), 1000, "ms");
            }
        }
    }

    private static double measureRenderMillis(Chromium chromium, Server server, PageCase pageCase) {
        try (Page page = chromium.newTab(server.api().url())) {
            page.navigate(pageCase.address());
            Object renderedAt = page.evaluate(RENDER_TIME_SCRIPT, List.of(pageCase.selector(), pageCase.elements()));
            return ((Number) Objects.requireNonNull(renderedAt)).doubleValue();
        }
    }

    /** Chains of four tables. Every chain also reads the first feed, as they would an inventory. */
    private static Server createWarehouse(int feeds) {
        Server server = new Server();
        for (int feed = 0; feed < feeds; feed++) {
            server.define(
                    "level0_" + feed, "{files: 'feed" + feed + "/*.csv', columns: {t: timestamp, v: bigint}, time: t}");
            server.land("feed" + feed + "/a.csv", "t,v\n2025-01-01 00:00:00," + feed + "\n");
            for (int level = 1; level < LEVELS; level++) {
                String shared = level == 1 ? " UNION ALL FROM level0_0" : "";
                server.define(
                        "level" + level + "_" + feed,
                        "{time: t, sql: 'FROM level" + (level - 1) + "_" + feed + shared + "'}");
            }
        }
        return server;
    }
}
