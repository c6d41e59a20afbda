package dev.freshet.standalone;

import dev.freshet.service.wiring.DataDirectory;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "broker", description = "Runs only the Kafka broker, on loopback, for trying a cluster on one machine.")
final class BrokerCommand implements Runnable {
    @Parameters(paramLabel = "DIR", description = "Where the broker keeps its data.")
    Path directory = Path.of(".");

    @Option(names = "--kafka-port", paramLabel = "PORT", description = "0 is any free one. Default: 9092.")
    int port = 9092;

    @Override
    public void run() {
        DataDirectory dataDirectory = DataDirectory.acquire(directory);
        EmbeddedBroker broker = EmbeddedBroker.start(
                dataDirectory, PortChecker.requireFreePort(PortChecker.LOOPBACK, port, "--kafka-port"));
        broker.awaitStart();
        Runtime.getRuntime().addShutdownHook(new Thread(broker::stop));
        System.out.println("Kafka is ready at " + broker.getAddress());
        broker.awaitStop();
    }
}
