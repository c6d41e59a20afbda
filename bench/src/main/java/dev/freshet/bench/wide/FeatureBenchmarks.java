package dev.freshet.bench.wide;

import dev.freshet.bench.polls.Polls;
import dev.freshet.testkit.Server;
import java.util.List;
import java.util.Map;

/** Times asynchronous operations, until every table reflects them. */
final class FeatureBenchmarks {

    private FeatureBenchmarks() {}

    static void timeAll(ScaledWarehouse warehouse, Timings timings) throws Exception {
        Server server = warehouse.server();
        timings.timeOnce("roll up four objects a day", warehouse::triggerRollup);
        timings.timeAfterWarmUp("correct an old file", 3, () -> {
            server.land(ScaledWarehouse.formatPath(2), warehouse.generateCsv(2));
            server.sync();
        });
        timings.timeAfterWarmUp(
                "retract an old file",
                3,
                () -> postAndSync(server, "/v1/feeds/polls/retract", Map.of("path", warehouse.nextRetractablePath())));
        timings.timeOnce("change the lookup table", () -> {
            server.land("inventory.csv", Polls.generateInventory().replace("region1", "north"));
            server.sync();
        });
        timings.timeAfterWarmUp(
                "plan a change of the second level",
                3,
                () -> server.api()
                        .put(
                                "/v1/definitions?dryRun=true",
                                Map.of(
                                        "tables",
                                        Map.of(
                                                "router_5m",
                                                "time: slot\nsql: |\n"
                                                        + Polls.ROUTER_5M
                                                                .replace("max(", "min(")
                                                                .indent(2))))
                        .requireSuccess());
        for (String table : List.of("router_5m", "polls")) {
            timings.timeOnce("rebuild " + table, () -> postAndSync(server, "/v1/tables/" + table + "/rebuild", "{}"));
        }
        timings.timeOnce("verify router_5m", () -> {
            if (!server.api()
                    .post("/v1/tables/router_5m/verify", "{}")
                    .requireSuccess()
                    .json()
                    .get("ok")
                    .asBoolean()) {
                throw new IllegalStateException("router_5m is wrong");
            }
        });
        server.process().stop();
        timings.timeStartup("restart, until ready", server::start);
        timings.timeOnce("the first sync after it", server::sync);
    }

    private static void postAndSync(Server server, String path, Object body) {
        server.api().post(path, body).requireSuccess();
        server.sync();
    }
}
