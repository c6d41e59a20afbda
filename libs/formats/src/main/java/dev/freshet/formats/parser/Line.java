package dev.freshet.formats.parser;

import java.util.Optional;

/**
 * A line from the start of a text file.
 *
 * @param error present if the line is too long or not in the file's encoding, in which case {@code text} is approximate
 */
public record Line(long number, String text, Optional<String> error) {}
