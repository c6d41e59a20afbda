package dev.freshet.e2e.postgres;

import dev.freshet.testkit.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A real PostgreSQL server from Debian's package, as the oracle for the encoding of values. */
final class ReferencePostgres implements AutoCloseable {
    private final Path directory = Files.createTempDirectory("freshet-postgres-");
    private final PostgresEndpoint endpoint = new PostgresEndpoint(Ports.allocatePort(), "postgres", "");

    ReferencePostgres() throws IOException, InterruptedException {
        Files.setPosixFilePermissions(directory, java.nio.file.attribute.PosixFilePermissions.fromString("rwxrwxrwx"));
        runProgram("initdb", "--no-sync", "--auth=trust", "--username=analyst", "--encoding=UTF8", "--locale=C");
        runProgram(
                "pg_ctl",
                "start",
                "--log=" + directory.resolve("log"),
                "--options=-F -h 127.0.0.1 -p " + endpoint.port() + " -k " + directory);
    }

    PostgresEndpoint getEndpoint() {
        return endpoint;
    }

    @Override
    public void close() throws IOException {
        try {
            runProgram("pg_ctl", "stop", "--mode=immediate");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        org.apache.commons.io.FileUtils.deleteDirectory(directory.toFile());
    }

    private void runProgram(String program, String... arguments) throws IOException, InterruptedException {
        // PostgreSQL does not run as root.
        List<String> command = new ArrayList<>(
                System.getProperty("user.name").equals("root") ? List.of("setpriv", "--reuid=nobody") : List.of());
        try (Stream<Path> versions = Files.list(Path.of("/usr/lib/postgresql"))) {
            command.add(versions.map(version -> version.resolve("bin").resolve(program))
                    .filter(Files::exists)
                    .findFirst()
                    .orElseThrow()
                    .toString());
        }
        command.add("--pgdata=" + directory.resolve("data"));
        command.addAll(List.of(arguments));
        endpoint.runClient(command.toArray(String[]::new));
    }
}
