package dev.freshet.analyzer.syntax;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.IdentityHashMap;
import java.util.OptionalInt;

/** A query, and where its parts stand in the text. Immutable. */
public final class SyntaxTree {
    /** Creates the error for a part of the engine's parse tree that has no counterpart in the syntax tree. */
    public interface ErrorFactory {
        /** {@code offset} is in bytes of UTF-8. */
        RuntimeException create(String message, OptionalInt offset);
    }

    private final QueryNode root;
    private final IdentityHashMap<Object, Integer> offsets = new IdentityHashMap<>();

    /** Reads a query node of the output of {@code json_serialize_sql}. */
    public SyntaxTree(JsonNode query, ErrorFactory errors) {
        root = new QueryReader(new ParseTreeReader(offsets, errors)).readQuery(query);
    }

    public QueryNode getRoot() {
        return root;
    }

    /** Where an expression or table reference of this tree starts, in bytes of UTF-8; empty if the parser generated it. */
    public OptionalInt findOffset(Object part) {
        Integer offset = offsets.get(part);
        return offset == null ? OptionalInt.empty() : OptionalInt.of(offset);
    }
}
