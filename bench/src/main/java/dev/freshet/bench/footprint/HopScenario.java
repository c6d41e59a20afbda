package dev.freshet.bench.footprint;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Samples;
import dev.freshet.bench.Scenario;
import dev.freshet.testkit.Server;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Measures half of the round trip of a worker status request, which passes through a service's producer and consumer
 * once.
 */
public final class HopScenario implements Scenario {
    @Override
    public String getName() {
        return "hop";
    }

    @Override
    public String getDescription() {
        return "The time that a message takes through serve's Kafka. calls=1000";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        try (Server server = new Server().start();
                var producer = new KafkaProducer<>(
                        Map.of("bootstrap.servers", server.getKafkaAddress(), "linger.ms", "0", "acks", "1"),
                        new StringSerializer(),
                        new StringSerializer());
                var consumer = new KafkaConsumer<>(
                        Map.of("bootstrap.servers", server.getKafkaAddress()),
                        new StringDeserializer(),
                        new StringDeserializer())) {
            TopicPartition reports = new TopicPartition("freshet.reports", 0);
            consumer.assign(List.of(reports));
            consumer.position(reports);
            int calls = options.getInt("calls", 1000);
            Samples hops = new Samples();
            for (int call = -calls; call < calls; call++) {
                // A heartbeat is indistinguishable from a response, so the previous call's response may still be
                // unread.
                consumer.poll(Duration.ofMillis(3));
                double roundTripMillis = Samples.measureMillis(() -> {
                    var unused = producer.send(new ProducerRecord<>("freshet.jobs", "RollCall", "{}"));
                    if (consumer.poll(Duration.ofSeconds(30)).isEmpty()) {
                        throw new IllegalStateException("The propagator did not respond.");
                    }
                });
                if (call >= 0) {
                    hops.add(roundTripMillis / 2);
                }
            }
            report.printFigure("one hop", hops, "ms");
            report.printFigure("  95th percentile", hops.getPercentile(95), "ms");
        }
    }
}
