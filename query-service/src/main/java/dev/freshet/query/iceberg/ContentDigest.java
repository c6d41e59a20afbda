package dev.freshet.query.iceberg;

import com.google.common.hash.Hashing;
import java.nio.charset.StandardCharsets;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Derives a file name from the inputs that determine the file's content. */
final class ContentDigest {
    private ContentDigest() {}

    static String of(Stream<?> inputs) {
        String all = inputs.map(Object::toString).collect(Collectors.joining("\n"));
        return Hashing.murmur3_128().hashString(all, StandardCharsets.UTF_8).toString();
    }
}
