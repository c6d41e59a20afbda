package dev.freshet.scheduler.definitions;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.definitions.compile.CatalogCompiler;
import dev.freshet.definitions.yaml.DefinitionDirectory;
import dev.freshet.definitions.yaml.DefinitionFile;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.store.format.Json;
import dev.freshet.store.object.ObjectStore;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Stores the text that each definition file had when it was applied, which distinguishes an edit of the file from a
 * change over HTTP. Not thread-safe.
 */
final class AppliedFileStore {
    record AppliedTexts(@JsonProperty("texts") Map<String, String> texts) {}

    private static final String KEY = "definitions/folder.json";

    private final ObjectStore store;
    private @Nullable Map<String, String> texts;

    AppliedFileStore(ObjectStore store) {
        this.store = store;
    }

    /** The files that are new, or differ from when they were applied. */
    List<DefinitionFile> findChangedFiles(List<DefinitionFile> files) {
        return files.stream()
                .filter(file -> !file.text().equals(getTexts().get(file.table())))
                .toList();
    }

    /** The views and files of macros in {@code catalog} that were applied from files which have since been deleted. */
    Set<String> findDeletedLibraryFiles(DefinitionDirectory directory, Catalog catalog) {
        Set<String> names = getTexts().keySet().stream()
                .filter(catalog.getLibrary()::hasDefinition)
                .collect(Collectors.toCollection(HashSet::new));
        directory.files().forEach(file -> names.remove(file.table()));
        directory.problems().forEach(problem -> names.remove(problem.table()));
        return names;
    }

    /** Records the files that {@code catalog} reflects, and removes the records of deleted files unless their removal is pending. */
    void recordAppliedFiles(DefinitionDirectory directory, Catalog catalog) {
        Map<String, String> next = new TreeMap<>(getTexts());
        Set<String> present =
                directory.files().stream().map(DefinitionFile::table).collect(Collectors.toSet());
        next.keySet()
                .removeIf(
                        name -> !present.contains(name) && !catalog.getLibrary().hasDefinition(name));
        Set<DefinitionFile> unapplied = Set.copyOf(CatalogCompiler.findEditedFiles(catalog, directory.files()));
        directory.files().stream()
                .filter(file -> !unapplied.contains(file))
                .forEach(file -> next.put(file.table(), file.text()));
        if (!next.equals(getTexts())) {
            store.write(KEY, Json.encode(new AppliedTexts(next)));
            texts = next;
        }
    }

    private Map<String, String> getTexts() {
        if (texts == null) {
            texts = Json.read(store, KEY, AppliedTexts.class)
                    .map(AppliedTexts::texts)
                    .orElse(Map.of());
        }
        return texts;
    }
}
