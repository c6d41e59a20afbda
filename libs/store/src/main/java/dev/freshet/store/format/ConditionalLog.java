package dev.freshet.store.format;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.freshet.store.object.ObjectStore;
import dev.freshet.store.object.StoreException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Immutable JSON documents of one type under one prefix, whose keys sort in numeric order. */
public final class ConditionalLog<T> {
    private static final String SUFFIX = ".json";
    private static final int DIGITS = 19;

    /** It has no delay, because the S3 client has already backed off. */
    private static final RetryPolicy<Boolean> UNKNOWN_OUTCOME_RETRY = RetryPolicy.<Boolean>builder()
            .handle(StoreException.class)
            .withMaxAttempts(3)
            .build();

    private static final Pattern NAME = Pattern.compile("\\d{" + DIGITS + "}" + Pattern.quote(SUFFIX));

    private final ObjectStore store;
    private final String prefix;
    private final Class<T> type;

    public ConditionalLog(ObjectStore store, String prefix, Class<T> type) {
        this.store = store;
        this.prefix = prefix;
        this.type = type;
    }

    public Optional<T> read(long number) {
        return Json.read(store, formatKey(number), type);
    }

    /** See {@link ObjectStore#create}. */
    public boolean create(long number, T document) {
        return store.create(formatKey(number), Json.encode(document));
    }

    /**
     * Creates entry {@code number} only if it is absent, and returns whether the entry now holds {@code document}. An attempt
     * whose response was lost is resolved by writing again and comparing the bytes, so documents of different writers must
     * differ unless they are interchangeable.
     *
     * @throws StoreException if the outcome is still unknown
     */
    public boolean append(long number, T document) {
        String key = formatKey(number);
        byte[] content = Json.encode(document);
        return Failsafe.with(UNKNOWN_OUTCOME_RETRY)
                .get(() -> store.create(key, content)
                        || Arrays.equals(
                                content,
                                store.read(key)
                                        .orElseThrow(() -> new StoreException(
                                                "create " + key,
                                                new IOException("a concurrent write has not finished")))));
    }

    /** The consecutive entries after {@code number}, up to the first absent one. */
    public List<T> readAfter(long number) {
        List<T> documents = new ArrayList<>();
        for (Optional<T> next = read(number + 1); next.isPresent(); next = read(number + documents.size() + 1)) {
            documents.add(next.get());
        }
        return documents;
    }

    public void delete(long number) {
        store.delete(formatKey(number));
    }

    public NavigableSet<Long> listNumbers() {
        return store.list(prefix).stream()
                .filter(key ->
                        NAME.matcher(key).region(prefix.length(), key.length()).matches())
                .map(key -> Long.parseLong(key, prefix.length(), key.length() - SUFFIX.length(), 10))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** The highest number, or 0 if there is no document. */
    public long findLastNumber() {
        NavigableSet<Long> numbers = listNumbers();
        return numbers.isEmpty() ? 0 : numbers.last();
    }

    private String formatKey(long number) {
        String digits = Long.toString(number);
        return prefix + "0".repeat(DIGITS - digits.length()) + digits + SUFFIX;
    }
}
