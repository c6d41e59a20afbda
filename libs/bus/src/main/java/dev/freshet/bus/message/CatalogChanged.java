package dev.freshet.bus.message;

import com.fasterxml.jackson.annotation.JsonProperty;

/** The catalog has reached a version. */
public record CatalogChanged(@JsonProperty("version") long version) implements CommitMessage {}
