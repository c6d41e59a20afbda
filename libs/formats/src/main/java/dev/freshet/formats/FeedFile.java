package dev.freshet.formats;

import dev.freshet.formats.parser.InputSchema;
import dev.freshet.formats.parser.Message;
import dev.freshet.formats.parser.MessageRecordReader;
import dev.freshet.formats.parser.RecordReader;
import dev.freshet.formats.parser.RecordReaders;
import dev.freshet.formats.parser.ResumePoint;
import dev.freshet.formats.parser.TextFile;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A feed file that is ready to be read, or a batch of messages that is read like one.
 *
 * @param id the value of the hidden file column in its rows
 * @param path its path in the landing area
 * @param local a file that the engine may read; compression is detected from the content
 * @param captures the values that the table's {@code files} pattern captures from the path; an absent one is NULL
 * @param lateBefore rows before this time are late: they are counted or, under {@code late: reject}, rejected
 * @param start where to start reading a text file
 * @param endOffset where to stop reading a text file, in decompressed bytes
 * @param messages if present, the content, in place of {@code local}
 */
public record FeedFile(
        long id,
        String path,
        Path local,
        Map<String, String> captures,
        Optional<Instant> fileTime,
        Optional<Instant> lateBefore,
        Optional<Instant> landedAt,
        ResumePoint start,
        long endOffset,
        Optional<List<Message>> messages) {
    /** {@code resumeAt} is the offset of the first line to load. */
    public FeedFile(
            long id,
            String path,
            Path local,
            Map<String, String> captures,
            Optional<Instant> fileTime,
            Optional<Instant> lateBefore,
            long resumeAt) {
        this(
                id,
                path,
                local,
                captures,
                fileTime,
                lateBefore,
                Optional.empty(),
                ResumePoint.ofOffset(resumeAt),
                Long.MAX_VALUE,
                Optional.empty());
    }

    /** The hidden file column of each row and reject is the position of its message. */
    public static FeedFile ofMessages(long id, String name, List<Message> messages, Optional<Instant> lateBefore) {
        return new FeedFile(
                id,
                name,
                Path.of(""),
                Map.of(),
                Optional.empty(),
                lateBefore,
                Optional.empty(),
                ResumePoint.START,
                Long.MAX_VALUE,
                Optional.of(messages));
    }

    public FeedFile withSlice(ResumePoint newStart, long newEndOffset) {
        return new FeedFile(
                id, path, local, captures, fileTime, lateBefore, landedAt, newStart, newEndOffset, messages);
    }

    public FeedFile withLandedAt(Instant time) {
        return new FeedFile(
                id, path, local, captures, fileTime, lateBefore, Optional.of(time), start, endOffset, messages);
    }

    /** Estimates the number of bytes to read, before decompression. */
    public long estimateBytes() {
        return messages.map(list -> list.stream()
                        .mapToLong(message -> message.value().length)
                        .sum())
                .orElseGet(() -> Math.max(0, Math.min(endOffset, local.toFile().length()) - start.offset()));
    }

    /** Returns when the content was last written. A copy may preserve a modification time that precedes its landing. */
    Instant getWrittenAt() {
        Instant modifiedAt = messages.isPresent()
                ? Instant.now()
                : Instant.ofEpochMilli(local.toFile().lastModified());
        return landedAt.filter(time -> time.isBefore(modifiedAt) || modifiedAt.equals(Instant.EPOCH))
                .orElse(modifiedAt);
    }

    RecordReader openReader(InputSchema schema) {
        return messages.isPresent()
                ? new MessageRecordReader(schema, messages.get())
                : RecordReaders.open(
                        schema, new TextFile(local, path, schema.feed().csv().encoding()), start, endOffset);
    }
}
