package dev.freshet.query.iceberg;

import dev.freshet.store.object.S3Location;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * The location of the store for external engines. It never contains a credential.
 *
 * @param root the prefix that turns a key into a location
 * @param clientDefaults Iceberg properties for the store, which a client's own settings override
 */
record StoreAddress(String root, Map<String, String> clientDefaults) {
    private static final Pattern ENDPOINT_WITHOUT_CREDENTIALS = Pattern.compile("https?://[^/?#@]+/?");

    static StoreAddress of(String store, Optional<String> endpoint, String region) {
        Optional<S3Location> bucket = S3Location.parse(store);
        if (bucket.isEmpty()) {
            // Iceberg's locations are not percent-encoded.
            return new StoreAddress("file://" + Path.of(store).toAbsolutePath().normalize() + "/", Map.of());
        }
        Map<String, String> defaults = new TreeMap<>(Map.of("client.region", region, "s3.path-style-access", "true"));
        endpoint.filter(ENDPOINT_WITHOUT_CREDENTIALS.asMatchPredicate())
                .ifPresent(plain -> defaults.put("s3.endpoint", plain));
        return new StoreAddress(bucket.get().toString(), defaults);
    }

    String toLocation(String key) {
        return root + key;
    }
}
