package dev.freshet.bus.message;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;

/**
 * Offers a batch of a feed's backlog to the ingest replica that owns {@code shardKey}. The sender loads the files itself if
 * it reaches them first, so the message may be lost or repeated.
 *
 * @param firstFileId the start of a range of file ids that the sender has reserved for this batch
 */
public record LoadFiles(
        @JsonProperty("tableId") String tableId,
        @JsonProperty("revision") long revision,
        @JsonProperty("shardKey") String shardKey,
        @JsonProperty("firstFileId") long firstFileId,
        @JsonProperty("paths") List<String> paths)
        implements FeedMessage {}
