package dev.freshet.model.directory;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** An immutable set of row positions in one object, counted from 0. In JSON it is a Roaring bitmap in Base64. */
public final class RowSet {
    public static final RowSet EMPTY = new RowSet(new RoaringBitmap());

    private final RoaringBitmap positions;

    private RowSet(RoaringBitmap positions) {
        positions.runOptimize();
        this.positions = positions;
    }

    /** A copy of {@code positions}. */
    public static RowSet of(RoaringBitmap positions) {
        return new RowSet(positions.clone());
    }

    public static RowSet of(int... positions) {
        return new RowSet(RoaringBitmap.bitmapOfUnordered(positions));
    }

    @JsonCreator
    static RowSet parse(String base64) throws IOException {
        RoaringBitmap positions = new RoaringBitmap();
        positions.deserialize(ByteBuffer.wrap(Base64.getDecoder().decode(base64)));
        return new RowSet(positions);
    }

    @JsonValue
    String toBase64() {
        ByteBuffer bytes = ByteBuffer.allocate(positions.serializedSizeInBytes());
        positions.serialize(bytes);
        return Base64.getEncoder().encodeToString(bytes.array());
    }

    public long size() {
        return positions.getLongCardinality();
    }

    public boolean isEmpty() {
        return positions.isEmpty();
    }

    public boolean contains(int position) {
        return positions.contains(position);
    }

    public boolean intersects(RowSet other) {
        return RoaringBitmap.intersects(positions, other.positions);
    }

    /** The positions in ascending order. */
    public IntStream stream() {
        return positions.stream();
    }

    public RowSet union(RowSet other) {
        return new RowSet(RoaringBitmap.or(positions, other.positions));
    }

    public RowSet minus(RowSet other) {
        return new RowSet(RoaringBitmap.andNot(positions, other.positions));
    }

    /** The other positions of an object with {@code rowCount} rows. */
    public RowSet complement(long rowCount) {
        return new RowSet(RoaringBitmap.flip(positions, 0L, rowCount));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RowSet set && positions.equals(set.positions);
    }

    @Override
    public int hashCode() {
        // The hash code of a bitmap depends on its container types, and its equality does not.
        return Long.hashCode(size());
    }

    @Override
    public String toString() {
        return positions.toString();
    }
}
