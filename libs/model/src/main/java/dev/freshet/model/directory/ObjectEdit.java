package dev.freshet.model.directory;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A change to a list of objects.
 *
 * @param removed the keys of the objects that leave the list
 * @param deletedRows by object key, the rows to add to its deletion vector
 */
public record ObjectEdit(
        @JsonProperty("removed") List<String> removed,
        @JsonProperty("added") List<DataObject> added,
        @JsonProperty("deletedRows") Map<String, RowSet> deletedRows) {
    public static final ObjectEdit NONE = new ObjectEdit(List.of(), List.of(), Map.of());

    /** The edit that turns {@code before} into {@code after}. */
    public static ObjectEdit between(List<DataObject> before, List<DataObject> after) {
        Map<String, DataObject> removed = new LinkedHashMap<>();
        before.forEach(object -> removed.put(object.key(), object));
        List<DataObject> added = new ArrayList<>();
        Map<String, RowSet> deletedRows = new TreeMap<>();
        for (DataObject object : after) {
            DataObject earlier = removed.remove(object.key());
            if (earlier == null) {
                added.add(object);
            } else if (earlier.getLiveRowCount() != object.getLiveRowCount()) {
                deletedRows.put(object.key(), object.getDeletedRows().minus(earlier.getDeletedRows()));
            }
        }
        return new ObjectEdit(List.copyOf(removed.keySet()), added, deletedRows);
    }

    public List<DataObject> applyTo(List<DataObject> objects) {
        Set<String> removedKeys = Set.copyOf(removed);
        Stream<DataObject> kept = objects.stream()
                .filter(object -> !removedKeys.contains(object.key()))
                .map(object -> object.deleteRows(deletedRows.getOrDefault(object.key(), RowSet.EMPTY)));
        return Stream.concat(kept, added.stream()).toList();
    }

    /** The steps that make this edit to a table's own objects. */
    public List<Change> toChanges() {
        Change replacement = new Change.ReplaceObjects(removed, added);
        return deletedRows.isEmpty() ? List.of(replacement) : List.of(replacement, new Change.DeleteRows(deletedRows));
    }
}
