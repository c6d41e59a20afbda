import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.Json;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** Runs Debezium embedded, and writes its events to Kafka at least once. Arguments: a properties file, the broker. */
public final class DebeziumRelay {
    public static void main(String[] arguments) throws Exception {
        Properties properties = new Properties();
        properties.load(Files.newBufferedReader(Path.of(arguments[0])));
        KafkaProducer<String, String> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", arguments[1]), new StringSerializer(), new StringSerializer());
        DebeziumEngine.create(Json.class, Json.class, Json.class)
                .using(properties)
                .using((isSuccess, message, failure) -> {
                    System.err.println(message);
                    Runtime.getRuntime().halt(1);
                })
                .notifying((events, committer) -> {
                    sendEvents(producer, events);
                    for (ChangeEvent<String, String> event : events) {
                        committer.markProcessed(event);
                    }
                    committer.markBatchFinished();
                })
                .build()
                .run();
    }

    private static void sendEvents(KafkaProducer<String, String> producer, List<ChangeEvent<String, String>> events)
            throws InterruptedException {
        List<Future<?>> results = new ArrayList<>();
        for (ChangeEvent<String, String> event : events) {
            ProducerRecord<String, String> record = new ProducerRecord<>(event.destination(), event.key(), event.value());
            event.headers().forEach(header -> record.headers()
                    .add(header.getKey(), String.valueOf(header.getValue()).getBytes(StandardCharsets.UTF_8)));
            results.add(producer.send(record));
        }
        for (Future<?> result : results) {
            try {
                result.get();
            } catch (ExecutionException e) {
                throw new IllegalStateException(e);
            }
        }
    }
}
