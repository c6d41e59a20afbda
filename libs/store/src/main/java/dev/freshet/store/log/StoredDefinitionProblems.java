package dev.freshet.store.log;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.catalog.DefinitionProblem;
import dev.freshet.store.format.Json;
import dev.freshet.store.object.ObjectStore;
import java.util.List;

/** Why the newest edits of definitions were not applied. The scheduler writes this, and any service may show it. */
public final class StoredDefinitionProblems {
    record Stored(@JsonProperty("problems") List<DefinitionProblem> problems) {}

    private static final String KEY = "definitions/problems.json";

    private final ObjectStore store;

    public StoredDefinitionProblems(ObjectStore store) {
        this.store = store;
    }

    public List<DefinitionProblem> read() {
        return Json.read(store, KEY, Stored.class).map(Stored::problems).orElse(List.of());
    }

    public void write(List<DefinitionProblem> problems) {
        store.write(KEY, Json.encode(new Stored(problems)));
    }
}
