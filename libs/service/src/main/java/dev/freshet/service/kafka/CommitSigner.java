package dev.freshet.service.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import dev.freshet.bus.message.CommitNotification.SignedCommit;
import dev.freshet.model.directory.Commit;
import dev.freshet.store.format.Json;
import dev.freshet.store.object.ObjectStore;
import java.security.MessageDigest;
import java.util.Optional;
import java.util.UUID;

/**
 * Signs commits with a key that is kept in the store. A sender that can write only to Kafka, or that runs on a copy of
 * the store at another location, therefore cannot inject a commit that the store does not hold. Thread-safe.
 */
final class CommitSigner {
    private static final String KEY = "seal.key";

    /** Every process reads every commit, and a broker rejects a record larger than 1 MB by default. */
    private static final int MAX_COMMIT_BYTES = 64 * 1024;

    private final HashFunction hmac;
    private final String storeLocation;

    CommitSigner(ObjectStore store, String storeLocation) {
        byte[] key = store.read(KEY).orElseGet(() -> {
            store.create(KEY, UUID.randomUUID().toString().getBytes(UTF_8));
            return store.read(KEY).orElseThrow();
        });
        this.hmac = Hashing.hmacSha256(key);
        this.storeLocation = storeLocation;
    }

    /** Returns empty if the commit's JSON exceeds {@link #MAX_COMMIT_BYTES}. */
    Optional<SignedCommit> signCommit(String tableId, Commit commit) {
        return Optional.of(Json.encode(commit))
                .filter(json -> json.length <= MAX_COMMIT_BYTES)
                .map(json -> new String(json, UTF_8))
                .map(json -> new SignedCommit(json, computeSignature(tableId, json)));
    }

    /** Returns empty unless the signature is valid for this store and {@code tableId}. */
    Optional<Commit> verifyCommit(String tableId, SignedCommit entry) {
        return MessageDigest.isEqual(
                        computeSignature(tableId, entry.json()).getBytes(UTF_8),
                        entry.signature().getBytes(UTF_8))
                ? Optional.of(Json.decode(entry.json().getBytes(UTF_8), Commit.class))
                : Optional.empty();
    }

    /** An id that differs between stores, and between copies of a store in different places. It reveals nothing of the key. */
    String getWarehouseId() {
        return computeSignature("", "").substring(0, 16);
    }

    private String computeSignature(String tableId, String json) {
        return hmac.hashString(String.join("\0", storeLocation, tableId, json), UTF_8)
                .toString();
    }
}
