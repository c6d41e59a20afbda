package dev.freshet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.testkit.Server;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class HistoryWaitIT {
    @Test
    void waitsForNextCommitUntilTimeout() {
        try (Server server = new Server()) {
            server.define("news", "files: news/*.csv\ncolumns: {t: timestamp}\ntime: t\nsettle: 0s\n");
            server.start().sync();
            String next = "/v1/tables/news/history?after="
                    + server.getTableStatus("news").get("version");

            CompletableFuture<JsonNode> waiting = CompletableFuture.supplyAsync(
                    () -> server.api().get(next + "&wait=1m").requireSuccess().json());
            assertThat(server.api()
                            .get(next + "&wait=1s")
                            .requireSuccess()
                            .json()
                            .get("commits"))
                    .isEmpty();
            assertThat(waiting).isNotDone();
            server.land("news/1.csv", "t\n2025-01-01 10:00:00\n");

            assertThat(waiting.join().findValuesAsText("kind")).startsWith("load");
            assertThat(server.api()
                            .get(next + "&wait=5m")
                            .requireSuccess()
                            .json()
                            .get("commits"))
                    .isNotEmpty();
            assertThat(server.api().get(next + "&wait=6m").text()).contains("from 0s to 5m");
            assertThat(server.api().get("/v1/tables/news/history?wait=1s").text())
                    .contains("needs 'after'");
        }
    }
}
