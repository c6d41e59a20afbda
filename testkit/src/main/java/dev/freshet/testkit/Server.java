package dev.freshet.testkit;

import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A warehouse in a temporary directory, and {@code ./freshet serve} on it. Configure it, then {@link #start} it. */
public final class Server extends LocalDeployment<Server> {
    private final int kafkaPort = Ports.allocatePort();
    private final List<String> arguments = new ArrayList<>();
    private Optional<ChildProcess> process = Optional.empty();

    public Server() {
        super("server", "warehouse");
        Unchecked.call(() -> Files.createDirectory(getLandingDirectory().resolve("tables")));
    }

    /** Adds arguments of {@code serve}. Like the other settings, they hold from the next start. */
    public Server withArguments(String... added) {
        arguments.addAll(List.of(added));
        return this;
    }

    /** Adds JVM options, such as {@code -Xmx256m} or {@code -Dfreshet.time-travel=5s}. None may hold a space. */
    public Server withJvmOptions(String... options) {
        environment.merge("JAVA_OPTS", String.join(" ", options), (before, added) -> before + " " + added);
        return this;
    }

    /** Starts the server, or kills it and starts it again, and waits until it is ready. */
    public Server start() {
        launch().waitUntil("the server was ready", api()::isReady);
        return this;
    }

    /** As {@link #start}, without waiting. */
    public ChildProcess launch() {
        kill();
        List<String> command = new ArrayList<>(List.of(
                "serve",
                getLandingDirectory().toString(),
                "--port",
                Integer.toString(port),
                "--kafka-port",
                Integer.toString(kafkaPort)));
        command.addAll(arguments);
        process = Optional.of(new ChildProcess(
                Project.createLauncherCommand(command),
                environment,
                temporaryDirectory.path().resolve("server.log")));
        return process();
    }

    /** {@code kill -9}. */
    public void kill() {
        process.ifPresent(ChildProcess::kill);
    }

    public ChildProcess process() {
        return process.orElseThrow(() -> new IllegalStateException("The server has not been started."));
    }

    @Override
    public Server define(String table, String yaml) {
        land("tables/" + table + ".yaml", yaml);
        return this;
    }

    @Override
    public String getKafkaAddress() {
        return "127.0.0.1:" + kafkaPort;
    }

    @Override
    Server self() {
        return this;
    }

    @Override
    public void close() {
        kill();
        temporaryDirectory.close();
    }
}
