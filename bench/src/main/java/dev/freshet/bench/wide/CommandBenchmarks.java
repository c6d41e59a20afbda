package dev.freshet.bench.wide;

import dev.freshet.testkit.Project;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** Times every client command once, from the launcher's start to its exit. */
final class CommandBenchmarks {
    private static final List<String> LINES = List.of(
            "check",
            "plan",
            "apply",
            "status",
            "status polls",
            "sync",
            "verify router_5m",
            "pause chain1_1",
            "resume chain1_1",
            "rebuild chain1_1",
            "quality checks",
            "quality results",
            "quality findings",
            "quality confidence polls one_iface",
            "quality tableau polls sane",
            "quality profile polls",
            "schema",
            "completion");

    private CommandBenchmarks() {}

    static void timeAll(ScaledWarehouse warehouse, Timings timings) throws Exception {
        run(warehouse, "--help");
        for (String line : LINES) {
            timings.timeOnce("freshet " + line, () -> run(warehouse, line.split(" ", -1)));
        }
        timings.timeOnce("freshet sql", () -> run(warehouse, "sql", "SELECT count(*) FROM polls"));
        timings.timeOnce("freshet retract", () -> run(warehouse, "retract", "polls", warehouse.nextRetractablePath()));
        String spare = warehouse.defineUnusedTable();
        timings.timeOnce("freshet drop", () -> run(warehouse, "drop", spare));
        warehouse.runWhileHeld(
                () -> timings.timeOnce("freshet quality release", () -> run(warehouse, "quality", "release", "held")));
        warehouse.server().land("../new/sample.csv", warehouse.generateCsv(1));
        timings.timeOnce("freshet init", () -> run(warehouse, "init", "../new", "../new/sample.csv"));
    }

    private static void run(ScaledWarehouse warehouse, String... arguments) throws IOException, InterruptedException {
        ProcessBuilder command = new ProcessBuilder(Project.createLauncherCommand(List.of(arguments)))
                .directory(warehouse.server().getLandingDirectory().toFile())
                .redirectErrorStream(true);
        command.environment().put("FRESHET_URL", warehouse.server().api().url().toString());
        Process process = command.start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (process.waitFor() != 0) {
            throw new IllegalStateException(List.of(arguments) + " failed: " + output);
        }
    }
}
