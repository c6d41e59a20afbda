package dev.freshet.propagator.sink;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Sink;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.schema.Column;
import dev.freshet.model.schema.Schema;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.service.kafka.KafkaCluster;
import dev.freshet.store.Warehouse;
import dev.freshet.tables.ChangeReader;
import dev.freshet.tables.OpenRelation;
import io.micrometer.core.instrument.Counter;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * Publishes a table's changed rows to a topic. Each Kafka transaction contains the rows up to a version, and that version
 * as a consumer group's offset, so a {@code read_committed} consumer sees each change exactly once. The transactional id
 * is the same on every replica, which fences a previous owner.
 */
final class TopicSinkWriter implements SinkWriter {
    /** The maximum that a broker allows by default. A snapshot is one transaction. */
    private static final Duration TRANSACTION_TIMEOUT = Duration.ofMinutes(15);

    private static final Duration DELIVERY_TIMEOUT = Duration.ofSeconds(30);
    private static final int MAX_RECORD_BYTES = 16 << 20;

    private final Warehouse warehouse;
    private final ChangeReader changeReader;
    private final KafkaCluster cluster;
    private final Sink sink;
    private final String topic;
    private final String transactionalId;
    private final Counter rowCounter;
    private @Nullable KafkaProducer<byte[], byte[]> producer;
    private SinkCursor cursor = new SinkCursor("", 0, TimeRanges.NONE);

    TopicSinkWriter(
            Warehouse warehouse,
            ChangeReader changeReader,
            KafkaCluster cluster,
            Sink sink,
            String transactionalId,
            Counter rowCounter) {
        this.warehouse = warehouse;
        this.changeReader = changeReader;
        this.cluster = cluster;
        this.sink = sink;
        this.topic = sink.topic().orElseThrow().name();
        this.transactionalId = transactionalId;
        this.rowCounter = rowCounter;
    }

    @Override
    public void writeUpTo(SqlSession session, Table table, Directory head) {
        String topicId = cluster.describeOrCreateTopic(topic)
                .orElseThrow(() -> new FreshetException(
                        ErrorCode.SERVICE_UNAVAILABLE,
                        "Topic '" + topic + "' does not exist on Kafka cluster '" + cluster.getName() + "'."))
                .topicId()
                .toString();
        KafkaProducer<byte[], byte[]> current =
                producer != null && topicId.equals(cursor.destination()) ? producer : openProducer(table, topicId);
        if (head.version() <= cursor.version()) {
            return;
        }
        if (ChangeReader.hasChangedSince(cursor.version(), head)) {
            try (OpenRelation changes =
                    changeReader.openChanges(table, warehouse.getLog(table), cursor.version(), head)) {
                current.beginTransaction();
                long rowCount = sendRows(session, current, buildRecordSql(table, head.getSchema(table), changes.sql()));
                current.sendOffsetsToTransaction(
                        Map.of(new TopicPartition(topic, 0), new OffsetAndMetadata(head.version(), topicId)),
                        new ConsumerGroupMetadata(transactionalId));
                current.commitTransaction();
                rowCounter.increment((double) rowCount);
            }
        }
        cursor = new SinkCursor(topicId, head.version(), TimeRanges.NONE);
        cursor.write(warehouse.getStore(), table, sink);
    }

    @Override
    public void close() {
        if (producer != null) {
            producer.close(Duration.ZERO);
            producer = null;
        }
    }

    /** The group's offset is exact but expires after days without a commit; the stored cursor may lag it by one transaction. */
    private KafkaProducer<byte[], byte[]> openProducer(Table table, String topicId) {
        close();
        Map<String, Object> config = cluster.copyClientConfig();
        config.putIfAbsent(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, (int) TRANSACTION_TIMEOUT.toMillis());
        config.putIfAbsent(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, (int) DELIVERY_TIMEOUT.toMillis());
        config.putIfAbsent(ProducerConfig.MAX_BLOCK_MS_CONFIG, DELIVERY_TIMEOUT.toMillis());
        config.putIfAbsent(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, MAX_RECORD_BYTES);
        config.put(ProducerConfig.TRANSACTIONAL_ID_CONFIG, transactionalId);
        KafkaProducer<byte[], byte[]> opened =
                new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
        producer = opened;
        // This ends any transaction of a previous owner, so the offset that is read next is final.
        opened.initTransactions();
        long committedVersion = cluster.fetchCommittedOffset(transactionalId, new TopicPartition(topic, 0))
                .filter(offset -> offset.metadata().equals(topicId))
                .map(OffsetAndMetadata::offset)
                .orElse(0L);
        cursor = new SinkCursor(
                topicId,
                Math.max(
                        committedVersion,
                        SinkCursor.read(warehouse.getStore(), table, sink, topicId)
                                .version()),
                TimeRanges.NONE);
        return opened;
    }

    /** A record that fails makes the transaction's commit fail, so the futures are not needed. */
    private long sendRows(SqlSession session, KafkaProducer<byte[], byte[]> current, String sql) {
        return session.queryStream(sql, List.of(), rows -> {
            long rowCount = 0;
            for (; rows.next(); rowCount++) {
                var unused = current.send(new ProducerRecord<>(
                        topic,
                        rows.getString(1).getBytes(StandardCharsets.UTF_8),
                        rows.getString(2).getBytes(StandardCharsets.UTF_8)));
            }
            return rowCount;
        });
    }

    /** The key is the row's primary key. Without one it is the table's name, which keeps all changes in one partition and in order. */
    private String buildRecordSql(Table table, Schema schema, String changes) {
        List<Column> keyColumns = warehouse.getCatalogLog().getCached().findPrimaryKey(table).stream()
                .flatMap(name -> schema.findColumn(name).stream())
                .toList();
        List<Column> columns = new ArrayList<>(schema.columns());
        columns.add(new Column(0, ChangeReader.CHANGE_COLUMN, "VARCHAR"));
        columns.add(new Column(0, ChangeReader.VERSION_COLUMN, "BIGINT"));
        return "SELECT " + (keyColumns.isEmpty() ? Sql.quoteString(table.name()) : buildJsonSql(keyColumns)) + ", "
                + buildJsonSql(columns) + " FROM (" + changes + ")";
    }

    /** Concatenates the values' JSON, because the engine's object constructor rounds every number to a double. */
    private static String buildJsonSql(List<Column> columns) {
        return "'{' || concat_ws(',', "
                + Sql.join(
                        columns,
                        column -> Sql.quoteString(TextNode.valueOf(column.name()) + ":") + " || coalesce("
                                + buildValueSql(column) + ", 'null')")
                + ") || '}'";
    }

    /** The engine's own JSON would round decimals, write NaN bare, and omit the zone of timestamps. */
    private static String buildValueSql(Column column) {
        String name = Sql.quoteIdentifier(column.name());
        if (column.type().matches("DECIMAL\\(\\d+,\\d+\\)|U?HUGEINT")) {
            return "regexp_replace(" + name + "::VARCHAR, '^(-?)\\.', '\\10.')";
        }
        if (column.type().matches("DOUBLE|FLOAT")) {
            return "CASE WHEN isfinite(" + name + ") THEN " + name + "::VARCHAR ELSE '\"' || " + name + " || '\"' END";
        }
        if (column.type().matches("TIMESTAMP( WITH TIME ZONE|_\\w+)?")) {
            return "'\"' || regexp_replace(" + name
                    + "::VARCHAR, '^([\\d-]+) ([\\d:.]+)(\\+00)?$', '\\1T\\2Z') || '\"'";
        }
        return "CASE WHEN " + name + " IS NOT NULL THEN to_json(" + name + ")::VARCHAR END";
    }
}
