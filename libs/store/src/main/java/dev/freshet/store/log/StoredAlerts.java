package dev.freshet.store.log;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.alert.Alert;
import dev.freshet.store.format.Json;
import dev.freshet.store.object.ObjectStore;
import java.util.List;

/** The active alerts and the latest cleared ones, as one document that the leading scheduler writes. */
public final class StoredAlerts {
    private static final String KEY = "scheduler/alerts.json";

    record Document(@JsonProperty("alerts") List<Alert> alerts) {}

    private final ObjectStore store;

    public StoredAlerts(ObjectStore store) {
        this.store = store;
    }

    /** The alerts, oldest first, for one request to the store. */
    public List<Alert> read() {
        return Json.read(store, KEY, Document.class).map(Document::alerts).orElse(List.of());
    }

    public void write(List<Alert> alerts) {
        store.write(KEY, Json.encode(new Document(alerts)));
    }
}
