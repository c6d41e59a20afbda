package dev.freshet.standalone.demo;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/** Publishes each simulated router's CPU alarm to the topic {@code alarms}, keyed by router. */
public final class AlarmProducer implements AutoCloseable {
    private static final String TOPIC = "alarms";
    private static final double CPU_THRESHOLD = 44;
    private static final Duration INTERVAL = Duration.ofSeconds(5);

    private final InstantSource clock;
    private volatile @Nullable KafkaProducer<String, String> producer;

    public AlarmProducer(InstantSource clock) {
        this.clock = clock;
    }

    /** The first records wait for one interval, by which time ingest has created the topic. */
    public void start(String bootstrapServers, ScheduledExecutorService executor) {
        KafkaProducer<String, String> opened = new KafkaProducer<>(
                Map.of(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG, bootstrapServers),
                new StringSerializer(),
                new StringSerializer());
        producer = opened;
        var unused = executor.scheduleWithFixedDelay(
                () -> sendAlarms(opened), INTERVAL.toSeconds(), INTERVAL.toSeconds(), TimeUnit.SECONDS);
    }

    @Override
    public void close() {
        Optional.ofNullable(producer).ifPresent(opened -> opened.close(Duration.ZERO));
    }

    private void sendAlarms(KafkaProducer<String, String> opened) {
        Instant now = clock.instant();
        for (Router router : Router.ALL) {
            long cpu = Math.round(router.getCpuPercent(now));
            var unused = opened.send(new ProducerRecord<>(
                    TOPIC,
                    router.name(),
                    "{\"state\":\"" + (cpu > CPU_THRESHOLD ? "raised" : "cleared") + "\",\"cpu\":" + cpu + "}"));
        }
    }
}
