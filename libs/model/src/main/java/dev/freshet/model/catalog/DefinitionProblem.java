package dev.freshet.model.catalog;

import com.fasterxml.jackson.annotation.JsonProperty;

/**
 * Why a definition was not applied.
 *
 * @param file the definition's path, relative to the warehouse directory
 * @param line the 1-based line number
 */
public record DefinitionProblem(
        @JsonProperty("table") String table,
        @JsonProperty("file") String file,
        @JsonProperty("line") int line,
        @JsonProperty("message") String message) {
    @Override
    public String toString() {
        return file + ":" + line + ": " + message;
    }
}
