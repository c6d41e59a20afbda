package dev.freshet.standalone;

import dev.freshet.runtime.Threads;
import dev.freshet.standalone.demo.AlarmProducer;
import dev.freshet.standalone.demo.DemoScenario;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.file.PathUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "demo", description = "Runs a copy of the example warehouse with a live simulated feed.")
final class DemoCommand implements Callable<Integer> {
    @Mixin
    ListenOptions listenOptions = new ListenOptions();

    @Override
    public Integer call() throws IOException {
        Path copy = Files.createTempDirectory("freshet-demo-");
        ScheduledExecutorService executor = Executors.newSingleThreadScheduledExecutor(Threads.named("demo"));
        AlarmProducer alarms = new AlarmProducer(InstantSource.system());
        Runnable cleanUp = () -> {
            executor.shutdownNow();
            alarms.close();
            FileUtils.deleteQuietly(copy.toFile());
        };
        try {
            PathUtils.copyDirectory(Path.of(System.getProperty("freshet.home", "."), "examples", "network"), copy);
            DemoScenario scenario = new DemoScenario(copy, InstantSource.system(), System.out::println);
            scenario.catchUp();
            var unused = Standalone.READY.thenRun(() -> {
                System.out.println("Open that address in a browser, for the dashboard.");
                System.out.println("This is a small network warehouse. All of its data is simulated.");
                System.out.println("Its directory is " + copy + "; edit its tables/ while it runs. Ctrl-C deletes it.");
                scenario.start(executor);
                alarms.start(System.getProperty("kafka.bootstrap.servers"), executor);
            });
            Standalone.serve(copy, listenOptions, cleanUp);
            return 0;
        } finally {
            cleanUp.run();
        }
    }
}
