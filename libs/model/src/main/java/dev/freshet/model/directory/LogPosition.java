package dev.freshet.model.directory;

import com.fasterxml.jackson.annotation.JsonProperty;

/**
 * How far a text file under {@code on_change: append} has been loaded, and what identifies its content under another
 * name. The offset is {@link FileRecord#bytes}. Offsets and hashes refer to the decompressed content.
 *
 * @param fingerprint the hash of a prefix whose length depends only on the offset; records are indexed by it
 * @param headHash the hash of the first few lines; empty if the content has fewer
 * @param tailHash the hash of the last bytes before the offset
 * @param lineCount the number of lines before the offset
 * @param parserState what the parser needs in order to resume at the offset
 * @param resumable false if the last line was loaded without a line break, and so may still change
 */
public record LogPosition(
        @JsonProperty("fingerprint") String fingerprint,
        @JsonProperty("headHash") String headHash,
        @JsonProperty("tailHash") String tailHash,
        @JsonProperty("lineCount") long lineCount,
        @JsonProperty("parserState") String parserState,
        @JsonProperty("resumable") boolean resumable) {}
