package dev.freshet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.testkit.Project;
import dev.freshet.testkit.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Test;

class ShopExampleIT {
    private static final String REVENUE = "SELECT sum(revenue)::DOUBLE FROM daily_revenue";

    @Test
    void servesTheExampleAndFollowsEditsOfItsMacrosAndViews() throws IOException {
        try (Server server = new Server()) {
            Path warehouse = server.getLandingDirectory();
            for (String directory : List.of("tables", "feeds")) {
                PathUtils.copyDirectory(
                        Project.getRoot().resolve("examples/shop").resolve(directory), warehouse.resolve(directory));
            }
            server.start().sync();

            // Orders 101, 103, 104 and 105 come to 37 + 14 + 80 + 13 dollars before tax.
            assertThat(server.queryRow(REVENUE)).containsExactly(172.8);
            assertThat(server.queryRow("SELECT status, with_tax(10)::DOUBLE FROM stg_orders WHERE order_id = 102"))
                    .containsExactly("returned", 12.0);
            assertThat(server.queryRows("FROM recent_orders")).isEmpty();

            assertThat(server.getTableStatus("daily_revenue")
                            .at("/columns/2/description")
                            .asText())
                    .isEqualTo("In dollars, with tax.");

            String money =
                    Files.readString(warehouse.resolve("tables/lib/money.sql")).replace("0.20", "0.25");
            JsonNode diff = server.api()
                    .post(
                            "/v1/definitions/diff",
                            Map.of("tables", Map.of("money", money), "from", "2025-03-02T00:00:00Z"))
                    .requireSuccess()
                    .json();
            assertThat(diff.path("tables")
                            .propertyStream()
                            .map(table ->
                                    table.getKey() + " " + table.getValue().path("addedRows")))
                    .containsExactly("orders 2", "daily_revenue 1");
            assertThat(diff.at("/tables/daily_revenue/examples").findValuesAsText("revenue"))
                    .map(Double::valueOf)
                    .containsExactly(111.6, 116.25);
            assertThat(server.queryRow(REVENUE)).containsExactly(172.8);

            server.land("tables/lib/money.sql", money);
            Files.delete(warehouse.resolve("tables/marts/recent_orders.sql"));
            server.sync();
            assertThat(server.queryRow(REVENUE)).containsExactly(180.0);
            assertThat(server.api()
                            .post("/v1/query", Map.of("sql", "FROM recent_orders"))
                            .status())
                    .isEqualTo(400);
            assertThat(server.api()
                            .delete("/v1/tables/stg_items")
                            .json()
                            .path("code")
                            .asText())
                    .isEqualTo("has_dependents");

            server.api().post("/v1/definitions/rollback", Map.of("version", 1)).requireSuccess();
            server.sync();
            assertThat(server.queryRow(REVENUE)).containsExactly(172.8);
        }
    }
}
