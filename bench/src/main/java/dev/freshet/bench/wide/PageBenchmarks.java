package dev.freshet.bench.wide;

import com.microsoft.playwright.Page;
import dev.freshet.testkit.Chromium;
import java.util.List;

/** Times every page of the dashboard, from an empty tab until no part of it is still loading. */
final class PageBenchmarks {
    private static final List<String> ADDRESSES = List.of(
            "",
            "lineage",
            "lineage/polls",
            "tables/polls",
            "tables/router_5m",
            "feeds",
            "feeds/polls",
            "quality",
            "quality/polls/sane",
            "resources",
            "sql?sql=FROM+region_1h");

    private static final String IS_RENDERED_SCRIPT =
            "document.querySelector('main h1') && !document.querySelector('.loading')";

    private PageBenchmarks() {}

    static void timeAll(ScaledWarehouse warehouse, Timings timings) throws Exception {
        try (Chromium chromium = new Chromium()) {
            for (String address : ADDRESSES) {
                timings.timeAfterWarmUp("page #/" + address, 1, () -> {
                    try (Page page = chromium.newTab(warehouse.server().api().url())) {
                        page.navigate("/#/" + address);
                        page.waitForFunction("() => " + IS_RENDERED_SCRIPT);
                        List<String> errors = page.locator("[role=alert]").allInnerTexts();
                        if (!errors.isEmpty()) {
                            throw new IllegalStateException("The page '" + address + "' shows " + errors);
                        }
                    }
                });
            }
        }
    }
}
