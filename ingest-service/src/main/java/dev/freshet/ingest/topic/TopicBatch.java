package dev.freshet.ingest.topic;

import dev.freshet.formats.parser.Message;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.TopicOffsets;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.time.Times;
import dev.freshet.model.topic.PartitionOffsets;
import dev.freshet.model.topic.PartitionOffsets.LastRecord;
import dev.freshet.model.topic.PartitionOffsets.Truncation;
import dev.freshet.model.topic.RecordPosition;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** The records that one commit loads, and the progress that they make in each partition. Not thread-safe. */
final class TopicBatch {
    /** A producer's clock that is far ahead must not give its partition precedence for long. */
    private static final Duration MAX_CLOCK_SKEW = Duration.ofHours(1);

    /** Approximates the heap that a message takes beside its bytes. */
    private static final int MESSAGE_OVERHEAD_BYTES = 100;

    /** The progress in one partition. */
    private static final class PartitionProgress {
        final PartitionOffsets stored;
        long nextOffset;
        Instant landedAt;
        boolean hasRecords;
        Optional<Truncation> truncation;

        PartitionProgress(PartitionOffsets stored) {
            this.stored = stored;
            this.nextOffset = stored.nextOffset();
            this.landedAt = stored.lastRecord().map(LastRecord::landedAt).orElse(Instant.EPOCH);
            this.truncation = stored.lastRecord().flatMap(LastRecord::truncation);
        }
    }

    private final Directory base;
    private final TopicOffsets baseOffsets;
    private final TopicRecordDecoder decoder;
    private final Instant maxLandedAt;
    private final Map<Integer, PartitionProgress> progressByPartition = new TreeMap<>();
    private final List<Message> messages = new ArrayList<>();
    private final List<Instant> landingTimes = new ArrayList<>();
    private final List<Truncation> newTruncations = new ArrayList<>();
    private final List<KeyChangeResolver.KeyChange> keyChanges = new ArrayList<>();
    private long byteCount;
    private long recordCount;

    /** The consumer must be positioned at the offsets of {@code base}. */
    TopicBatch(Directory base, TopicRecordDecoder decoder, Instant now) {
        this.base = base;
        this.baseOffsets = base.findTopicOffsets().orElseThrow();
        this.decoder = decoder;
        this.maxLandedAt = now.plus(MAX_CLOCK_SKEW).truncatedTo(ChronoUnit.MILLIS);
    }

    /** Adds one partition's records. {@code nextOffset} also skips the transaction markers and aborted records after them. */
    void addRecords(int partition, List<ConsumerRecord<byte[], byte[]>> records, long nextOffset) {
        if (nextOffset > RecordPosition.MAX_OFFSET) {
            throw new FreshetException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "Offset " + nextOffset + " of partition " + partition + " exceeds the maximum of "
                            + RecordPosition.MAX_OFFSET + ".");
        }
        PartitionProgress progress = progressByPartition.computeIfAbsent(
                partition,
                absent -> new PartitionProgress(
                        baseOffsets.findPartition(partition).orElseThrow()));
        for (ConsumerRecord<byte[], byte[]> record : records) {
            long position =
                    new RecordPosition(baseOffsets.identity().generation(), partition, record.offset()).encode();
            TopicRecordDecoder.DecodedRecord decoded =
                    decoder.decodeRecord(record, position, progress.landedAt, maxLandedAt);
            progress.landedAt = decoded.landedAt();
            progress.hasRecords = true;
            if (decoded.truncates()) {
                progress.truncation = Optional.of(new Truncation(decoded.landedAt(), partition, record.offset()));
                newTruncations.add(progress.truncation.get());
            }
            decoded.keyChange().ifPresent(keyChanges::add);
            if (decoded.message().isPresent()) {
                messages.add(decoded.message().get());
                landingTimes.add(decoded.landedAt());
                byteCount += decoded.message().get().value().length
                        + (long) MESSAGE_OVERHEAD_BYTES
                                * (1 + decoded.message().get().metadata().size());
            }
        }
        recordCount += records.size();
        progress.nextOffset = nextOffset;
    }

    Directory getBase() {
        return base;
    }

    boolean isEmpty() {
        return progressByPartition.isEmpty();
    }

    long getByteCount() {
        return byteCount;
    }

    long getRecordCount() {
        return recordCount;
    }

    /** Whether it reads records again that were loaded under an earlier revision. */
    boolean isReload() {
        return progressByPartition.values().stream().anyMatch(progress -> progress.stored.isReloading());
    }

    List<KeyChangeResolver.KeyChange> getKeyChanges() {
        return List.copyOf(keyChanges);
    }

    /** Whether a partition has unread records that may be older than one of the key changes. */
    boolean mayPrecedeUnreadRecords(Map<Integer, Long> endOffsets) {
        Instant newestChange =
                keyChanges.stream().map(KeyChangeResolver.KeyChange::landedAt).reduce(Times.BEGINNING, Times::max);
        return baseOffsets.partitions().stream()
                .map(stored -> progressByPartition.getOrDefault(stored.partition(), new PartitionProgress(stored)))
                .anyMatch(progress -> progress.landedAt.isBefore(newestChange)
                        && progress.nextOffset < endOffsets.getOrDefault(progress.stored.partition(), 0L));
    }

    List<Truncation> getNewTruncations() {
        return List.copyOf(newTruncations);
    }

    /** The messages that no truncate event deletes, whether that is in this batch or in another partition's earlier one. */
    List<Message> getLiveMessages() {
        List<Truncation> truncations = new ArrayList<>(baseOffsets.getTruncations());
        truncations.addAll(newTruncations);
        if (truncations.isEmpty()) {
            return messages;
        }
        return IntStream.range(0, messages.size())
                .filter(index -> messages.get(index).error().isPresent()
                        || truncations.stream()
                                .noneMatch(truncation -> truncation.deletes(
                                        landingTimes.get(index),
                                        RecordPosition.decode(
                                                messages.get(index).position()))))
                .mapToObj(messages::get)
                .toList();
    }

    /** The partitions' offsets after the commit. {@code newestRows} has the newest row time of this batch, by partition. */
    List<PartitionOffsets> buildOffsets(Map<Integer, Long> endOffsets, Map<Integer, Instant> newestRows, Instant now) {
        List<PartitionOffsets> offsets = new ArrayList<>();
        progressByPartition.forEach((partition, progress) -> {
            Optional<LastRecord> previous = progress.stored.lastRecord();
            Optional<Instant> newestRow = Stream.concat(
                            previous.flatMap(LastRecord::newestRow).stream(),
                            Stream.ofNullable(newestRows.get(partition)))
                    .max(Comparator.naturalOrder());
            offsets.add(progress.stored.withProgress(
                    progress.nextOffset,
                    Math.max(progress.nextOffset, endOffsets.getOrDefault(partition, 0L)),
                    progress.hasRecords
                            ? Optional.of(new LastRecord(progress.landedAt, now, newestRow, progress.truncation))
                            : previous));
        });
        return offsets;
    }
}
