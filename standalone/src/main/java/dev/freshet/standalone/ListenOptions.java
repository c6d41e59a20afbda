package dev.freshet.standalone;

import java.util.Optional;
import picocli.CommandLine.Option;

/** The command-line options for a server's addresses. */
final class ListenOptions {
    @Option(names = "--port", paramLabel = "PORT", description = "The HTTP port; 0 is any free one. Default: 8080.")
    int port = 8080;

    @Option(
            names = "--kafka-port",
            paramLabel = "PORT",
            description = "The Kafka port, always on loopback; 0 is any free one. Default: 9092.")
    int kafkaPort = 9092;

    @Option(
            names = "--pg-port",
            paramLabel = "PORT",
            description = "The PostgreSQL port; 0 is any free one. Default: 5433, or any free one if that is taken.")
    Optional<Integer> postgresPort = Optional.empty();

    @Option(
            names = "--host",
            paramLabel = "ADDRESS",
            description = "The address for HTTP. Any but loopback needs tokens or OIDC. Default: 127.0.0.1.")
    String host = PortChecker.LOOPBACK;
}
