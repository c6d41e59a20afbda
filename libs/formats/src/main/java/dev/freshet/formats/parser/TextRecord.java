package dev.freshet.formats.parser;

import java.util.List;

/** A CSV record from the start of a file. */
public record TextRecord(Line firstLine, long lastLineNumber, List<String> fields) {}
