package dev.freshet.testkit;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The installed Chromium, headless. Only the thread that created it may use it. */
public final class Chromium implements AutoCloseable {
    /** It only ends a failed test, so it is long. */
    public static final Duration TIMEOUT = Duration.ofMinutes(1);

    /** Without these it contacts its vendor's servers. */
    private static final List<String> OFFLINE_ARGUMENTS = List.of(
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync");

    private final Playwright playwright;
    private final Browser browser;

    public Chromium() {
        Path program = Tools.require("chromium");
        playwright = Playwright.create(
                new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
        browser = playwright
                .chromium()
                .launch(new BrowserType.LaunchOptions()
                        .setExecutablePath(program)
                        .setArgs(OFFLINE_ARGUMENTS));
    }

    /** A blank tab that shares no storage or cache with any other, and takes addresses relative to a server's. */
    public Page newTab(URI server) {
        Page page = browser.newPage(
                new Browser.NewPageOptions().setBaseURL(server.toString()).setViewportSize(1440, 900));
        page.setDefaultTimeout((double) TIMEOUT.toMillis());
        return page;
    }

    @Override
    public void close() {
        playwright.close();
    }
}
