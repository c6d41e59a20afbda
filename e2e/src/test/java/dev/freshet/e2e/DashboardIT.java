package dev.freshet.e2e;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Route;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.AriaRole;
import dev.freshet.testkit.ApiClient;
import dev.freshet.testkit.Chromium;
import dev.freshet.testkit.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Every page in a real browser. The tests share a server, so one that changes a table has that table to itself. */
class DashboardIT {
    private static final String ADMIN = "admin-token-of-the-test";
    private static final String READER = "reader-token-of-the-test";
    private static final String MARKUP = "<img src=x onerror=alert(1)>";
    private static final String FEED = "{files: '%s/*.csv', columns: {t: timestamp, v: int}, time: t, settle: 0s}";

    private static final List<AutoCloseable> OPENED = new ArrayList<>();
    private static Chromium chromium;
    private static Server server;

    private final List<String> scriptErrors = new ArrayList<>();
    private Page page;

    @BeforeAll
    static void start() {
        chromium = new Chromium();
        server = new Server()
                .withEnvironment(Map.of("FRESHET_TOKENS_ADMIN", ADMIN, "FRESHET_TOKENS_READER", READER))
                .withToken(ADMIN);
        OPENED.addAll(List.of(chromium, server));
        PlaywrightAssertions.setDefaultAssertionTimeout((double) Chromium.TIMEOUT.toMillis());
        server.define("polls", """
                description: What the routers report.
                files: "polls/*.csv"
                columns: {t: timestamp, router: text, cpu: int}
                time: t
                lateness: 1h
                settle: 0s
                checks:
                  sane_cpu: {assert: "cpu <= 100", by: [router]}
                """);
        server.define(
                "hourly",
                "{time: t, target: 1h, sql: \"SELECT date_trunc('hour', t) AS t, max(cpu) AS cpu FROM polls GROUP BY 1\"}");
        server.define(
                "daily",
                "{time: t, sql: \"SELECT date_trunc('day', t) AS t, max(cpu) AS cpu FROM hourly GROUP BY 1\"}");
        for (String feed : List.of("orders", "visits", "meters")) {
            server.define(feed, FEED.formatted(feed));
            server.land(feed + "/a.csv", "t,v\n2025-01-01 00:00:00,1\n");
        }
        server.define("doubled", "{time: t, sql: 'SELECT t, 2 * v AS v FROM meters'}");
        server.land("polls/a.csv", """
                t,router,cpu,firmware
                2025-01-01 00:00:00,core1,10,1
                2025-01-01 01:00:00,core1,20,1
                2025-01-01 02:00:00,=1+1,30,1
                2025-01-01 03:00:00,MARKUP,255,1
                2025-01-01 04:00:00,MARKUP,254,1
                2025-01-01 04:30:00,MARKUP,40,1
                2025-01-01 05:00:00,core1,MARKUP,1
                """.replace("MARKUP", MARKUP));
        server.start().sync();
    }

    @AfterAll
    static void stop() throws Exception {
        for (AutoCloseable opened : OPENED) {
            opened.close();
        }
    }

    @BeforeEach
    void openTab() {
        page = chromium.newTab(server.api().url());
        page.onPageError(scriptErrors::add);
        page.onConsoleMessage(message -> {
            if (message.type().equals("error") && !message.text().matches(".*status of 4\\d\\d.*|.*net::ERR_.*")) {
                scriptErrors.add(message.text());
            }
        });
    }

    @AfterEach
    void assertNoScriptErrorsOrInjectedMarkup() {
        int images = page.locator("main img").count();
        page.close();
        assertThat(scriptErrors).isEmpty();
        assertThat(images).isZero();
    }

    @Test
    void signsInToLinkedPageAndSignsOut() {
        page.navigate("/#/tables/polls");
        signIn("not-a-token-of-this-server");
        assertThat(page.getByRole(AriaRole.ALERT)).containsText("The token is not valid.");
        signIn(READER);
        assertThat(page.locator(".heading")).containsText("What the routers report.");

        findButton("Sign out").click();
        assertThat(page.locator("h1")).hasText("Sign in");
    }

    @Test
    void sortsProblemsFirstAndKeepsFilterInUrl() {
        openPage("", READER);
        assertThat(findPanel("Needs attention")).containsText("sane_cpu");
        assertThat(findPanel("Tables").locator("tbody tr").first()).containsText("polls");
        assertThat(findPanel("Tracks")).containsText("in use");

        page.getByLabel("Search tables").fill("hour");
        page.reload();
        assertThat(findPanel("Tables").locator("tbody tr")).containsText(new String[] {"within 1h"});
        assertThat(findPanel("Tables").locator("tbody a")).hasText(new String[] {"hourly"});
    }

    @Test
    void recoversFromOutageAndKeepsFocus() {
        page.waitForResponse(
                response -> response.url().contains("/v1/events") && response.ok(),
                () -> openPage("?q=visits", READER));
        Locator link = findPanel("Tables").locator("tbody a");
        link.focus();

        server.land("visits/b.csv", "t,v\n2025-01-02 00:00:00,1\n2025-01-02 01:00:00,x\n2025-01-02 02:00:00,1\n");
        assertThat(findPanel("Activity")).containsText("visits rejected 1 row of b.csv");
        assertThat(findPanel("Tables").locator("td").last()).hasText("3");
        assertThat(link).isFocused();

        page.context().setOffline(true);
        assertThat(page.getByRole(AriaRole.ALERT).first()).containsText("The server does not answer");
        assertThat(link).isVisible();
        page.context().setOffline(false);
        assertThat(page.getByRole(AriaRole.ALERT)).hasCount(0);
    }

    @Test
    void filtersLineageToRelatedTables() {
        openPage("lineage", READER);
        assertThat(page.locator(".box")).hasCount(7);

        page.locator(".box[href$='daily']").click();
        assertThat(page.locator(".box strong")).hasText(new String[] {"polls", "hourly", "daily"});
        assertThat(page.locator(".graph path")).hasCount(2);
        assertThat(page.locator(".box.warn strong")).hasText("polls");

        page.getByLabel("Reach").selectOption("one");
        assertThat(page.locator(".box strong")).hasText(new String[] {"hourly", "daily"});
    }

    @Test
    void rendersLargeAndEmptyWarehouses() {
        ObjectNode listing =
                (ObjectNode) server.api().get("/v1/tables").requireSuccess().json();
        ObjectNode model = (ObjectNode) server.getTableStatus("orders");
        ArrayNode tables = listing.putArray("tables");
        page.route("**/v1/tables", route -> route.fulfill(new Route.FulfillOptions().setBody(listing.toString())));
        openPage("", READER);
        assertThat(page.locator("main")).containsText("freshet init");

        for (int table = 0; table < 400; table++) {
            tables.add(model.deepCopy().put("name", "t" + table).put("state", table == 7 ? "failing" : "current"));
        }
        ((ObjectNode) tables.get(5)).putArray("sources").add("t1").add("t2");
        page.keyboard().type("gl");
        assertThat(page.locator(".marks a")).hasCount(398);
        assertThat(page.locator(".chip")).hasText(new String[] {"t7", "t5"});
        page.locator("[data-table=t5]").hover();
        assertThat(page.locator(".levels path")).hasAttribute("d", Pattern.compile("^(M[^M]+){2}$"));
        page.getByLabel("Search tables").fill("t399");
        page.locator(".chip").click();
        assertThat(page.locator(".box strong")).hasText("t399");
    }

    @Test
    void showsTimelineUpdatesRowsAndBounds() {
        openPage("tables/hourly", READER);
        assertThat(findPanel("Partitions")).containsText("leading edge 2025-01-01 04:30:00");
        assertThat(findPanel("Partitions")).containsText("trailing edge 2025-01-01 04:00:00");
        assertThat(findPanel("Partitions")).containsText("safe edge 2025-01-01 0");
        assertThat(findPanel("Staleness").locator("canvas")).isVisible();
        findPanel("Volume").locator(".u-over").hover();
        assertThat(findPanel("Volume").locator(".u-value")).hasText(new String[] {"2025-01-01 02:00:00", "1"});

        selectTab("Updates");
        assertThat(findPanel("Commits")).containsText("2025-01-01 00:00:00 to 05:00:00");
        selectTab("Columns and rows");
        assertThat(findPanel("Columns").locator("tbody tr").last().locator("td"))
                .hasText(new String[] {"cpu", "INTEGER", "10", "255", "114", "5", "0%"});
        assertThat(findPanel("Sample rows").locator("tbody tr").first()).hasText("2025-01-01T04:00:00Z254");
        selectTab("Definition");
        assertThat(findPanel("Definition")).containsText("date_trunc('hour', t)");
        assertThat(findPanel("Bounds").locator("tbody tr")).containsText("polls0s1h");
    }

    @Test
    void showsStaleRangesOfPausedTable() {
        openPage("tables/doubled", ADMIN);
        confirmAction(findButton("Pause"), "Pause");
        server.land("meters/b.csv", "t,v\n2025-01-01 03:00:00,1\n");

        assertThat(page.locator(".lane .stale")).hasAttribute("title", "2025-01-01 03:00:00 to 04:00:00: stale");
        assertThat(page.locator(".notice")).containsText("paused");

        confirmAction(findButton("Resume"), "Resume");
        assertThat(page.locator(".lane .stale")).hasCount(0);
    }

    @Test
    void showsRejectsAndDriftAsText() {
        openPage("feeds", READER);
        assertThat(findPanel("Latest trouble")).containsText("polls/a.csv");

        findPanel("Feeds").getByText("polls").click();
        assertThat(findPanel("Rejected rows")).containsText("2025-01-01 05:00:00,core1," + MARKUP);
        assertThat(findPanel("Drift")).containsText("firmware");
    }

    @Test
    void retractsAndRebuildsOnlyAfterConfirmation() {
        openPage("feeds/orders", ADMIN);
        findButton("Retract").click();
        findButton("Cancel").click();
        assertThat(server.queryRow("SELECT count(*) FROM orders")).containsExactly(1L);

        confirmAction(findButton("Retract"), "Retract");
        assertThat(findPanel("Files")).containsText("retracted");
        assertThat(server.queryRow("SELECT count(*) FROM orders")).containsExactly(0L);

        long revision = server.getTableStatus("orders").get("revision").asLong();
        confirmAction(findButton("Rebuild"), "Rebuild");
        server.sync();
        assertThat(server.getTableStatus("orders").get("revision").asLong()).isGreaterThan(revision);
    }

    @Test
    void showsAuthorizationErrorInDialog() {
        openPage("tables/daily", READER);
        findButton("Rebuild").click();
        page.locator("dialog .danger").click();
        assertThat(page.locator("dialog").getByRole(AriaRole.ALERT)).containsText("admin");
    }

    @Test
    void linksTableauToViolatingRows() {
        openPage("quality", READER);
        assertThat(findPanel("sane_cpu on polls")).containsText("Where router is " + MARKUP + ", 2 of 3 rows fail.");

        page.getByText("Show the rows").click();
        assertThat(findPanel("Offending rows").locator("tbody tr")).hasCount(2);
        assertThat(findPanel("Offending rows").locator("td.numeric").allTextContents())
                .containsExactlyInAnyOrder("255", "254");
        assertThat(findPanel("Results")).containsText("66.67%");
    }

    @Test
    void showsStorageGrowthAndBusyTime() {
        openPage("resources?q=hourly", READER);
        assertThat(findPanel("Growth").locator("canvas")).isVisible();
        // All of it came within the last hour.
        assertThat(findPanel("Storage by table").locator("tbody tr"))
                .hasText(Pattern.compile("^hourly([\\d.]+ k?B)\\+\\1"));
        assertThat(findPanel("Busy time by table").locator("tbody a")).hasText("hourly");
    }

    @Test
    void completesNamesAndQueriesAtSelectedEdge() {
        openPage("sql", READER);
        Locator query = page.getByLabel("Query");
        query.fill("FROM pol");
        acceptCompletion("polls");
        query.pressSequentially(" SELECT t, cp");
        acceptCompletion("cpu");
        assertThat(query).hasValue("FROM polls SELECT t, cpu");

        query.press("Control+Enter");
        assertThat(findPanel("Answer").locator("tbody tr")).hasCount(6);
        page.getByLabel("Edge").selectOption("safe");
        assertThat(findPanel("Answer").locator("tbody tr")).hasCount(4);
        page.getByLabel("View").selectOption("chart");

        page.reload();
        assertThat(findPanel("Answer")).containsText("4 rows");
        assertThat(findPanel("Answer").locator("canvas")).isVisible();
    }

    @Test
    void keepsDigitsTruncatesResultsAndShowsErrors() {
        openPage("sql", READER);
        runQuery("SELECT 9007199254740993 AS n FROM range(100000000)");
        assertThat(findPanel("Answer")).containsText("The first 5,000 rows");
        assertThat(findPanel("Answer").locator("td").first()).hasText("9007199254740993");

        runQuery("FROM pols");
        assertThat(page.getByRole(AriaRole.ALERT)).containsText("Did you mean 'polls'?");
    }

    @Test
    void keepsDecimalScaleColumnOrderAndDraft() {
        openPage("sql", READER);
        runQuery("SELECT 19.90 AS price, 0.00000012 AS \"2025\", [9007199254740993] AS \"1\"");

        assertThat(findPanel("Answer").locator("th")).hasText(new String[] {"price", "2025", "1"});
        assertThat(findPanel("Answer").locator("td"))
                .hasText(new String[] {"19.90", "0.00000012", "[9007199254740993]"});

        page.getByLabel("Query").fill("SELECT 'draft'");
        page.navigate("/#/feeds");
        page.navigate("/#/sql");
        assertThat(page.getByLabel("Query")).hasValue("SELECT 'draft'");
    }

    @Test
    void closesDialogWithMouse() {
        openPage("", READER);
        findButton("Shortcuts").click();

        findButton("Close").click();

        assertThat(page.locator("dialog")).hasCount(0);
    }

    @Test
    void escapesFormulasInCsvDownload() throws IOException {
        openPage("sql", READER);
        runQuery("SELECT router FROM polls WHERE cpu = 30");
        String csv = Files.readString(
                page.waitForDownload(() -> findButton("Download CSV").click()).path());
        assertThat(csv.lines().map(line -> line.replace("\"", ""))).containsExactly("router", "'=1+1");
    }

    @Test
    void navigatesByKeyboardAndPersistsTheme() {
        openPage("", READER);
        page.keyboard().type("gr");
        assertThat(page.locator("h1")).hasText("Resources");
        page.keyboard().type("tdai");
        assertThat(page.locator("dialog a")).hasCount(1);
        page.keyboard().press("Enter");
        assertThat(page.locator("h1")).hasText("daily");

        findButton("Switch theme").press("Enter");
        page.reload();
        assertThat(page.locator("html")).hasCSS("background-color", "rgb(13, 16, 23)");
    }

    @Test
    void reportsUnknownTableAndPage() {
        openPage("tables/hourli", READER);
        assertThat(page.getByRole(AriaRole.ALERT)).containsText("Did you mean 'hourly'?");
        page.navigate("/#/nowhere%");
        assertThat(page.locator("main")).containsText("There is no such page");
    }

    @Test
    void servesPageAnonymouslyWithContentSecurityPolicy() {
        ApiClient anonymous = ApiClient.onLoopback(server.api().url().getPort());
        assertThat(anonymous.get("/").requireSuccess().header("Content-Security-Policy"))
                .contains("default-src 'none'", "script-src 'self';", "require-trusted-types-for 'script'");
    }

    private void openPage(String address, String token) {
        page.addInitScript("sessionStorage.setItem('freshet.token', '" + token + "')");
        page.navigate("/#/" + address);
    }

    private void signIn(String token) {
        page.getByLabel("Token").fill(token);
        page.keyboard().press("Enter");
    }

    private void confirmAction(Locator action, String verb) {
        action.click();
        page.locator("dialog")
                .getByText(verb, new Locator.GetByTextOptions().setExact(true))
                .click();
        assertThat(page.locator("dialog")).hasCount(0);
    }

    private void acceptCompletion(String word) {
        assertThat(page.locator("li[aria-selected=true]")).containsText(word);
        page.keyboard().press("Tab");
    }

    private void runQuery(String sql) {
        page.getByLabel("Query").fill(sql);
        page.keyboard().press("Control+Enter");
    }

    private void selectTab(String title) {
        page.locator(".tabs").getByText(title).click();
    }

    private Locator findButton(String label) {
        return page.getByRole(AriaRole.BUTTON, new Page.GetByRoleOptions().setName(label));
    }

    private Locator findPanel(String title) {
        return page.getByRole(
                AriaRole.REGION, new Page.GetByRoleOptions().setName(title).setExact(true));
    }
}
