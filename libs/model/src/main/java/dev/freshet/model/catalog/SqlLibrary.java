package dev.freshet.model.catalog;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * The views and macros of a catalog. They store no rows: SQL that uses them is expanded before it is validated.
 *
 * @param views by name
 * @param macros by name
 * @param macroFiles the text of each file of macros, by its name. Tables, views and these files share one namespace
 */
public record SqlLibrary(
        @JsonProperty("views") Map<String, ViewDefinition> views,
        @JsonProperty("macros") Map<String, MacroDefinition> macros,
        @JsonProperty("macroFiles") Map<String, String> macroFiles) {
    public static final SqlLibrary EMPTY = new SqlLibrary(Map.of(), Map.of(), Map.of());

    public SqlLibrary {
        views = Collections.unmodifiableMap(new TreeMap<>(views));
        macros = Collections.unmodifiableMap(new TreeMap<>(macros));
        macroFiles = Collections.unmodifiableMap(new TreeMap<>(macroFiles));
    }

    /** The definition text of each view and file of macros, by name. */
    public Map<String, String> listTexts() {
        Map<String, String> texts = new TreeMap<>(macroFiles);
        views.forEach((name, view) -> texts.put(name, view.text()));
        return texts;
    }

    /** Whether {@code name} is that of a view or a file of macros. */
    public boolean hasDefinition(String name) {
        return views.containsKey(name) || macroFiles.containsKey(name);
    }

    /** A copy without the views and the files of macros that {@code names} lists. */
    public SqlLibrary without(Collection<String> names) {
        Map<String, ViewDefinition> remainingViews = new HashMap<>(views);
        Map<String, MacroDefinition> remainingMacros = new HashMap<>(macros);
        Map<String, String> remainingFiles = new HashMap<>(macroFiles);
        remainingViews.keySet().removeIf(names::contains);
        remainingMacros.values().removeIf(macro -> names.contains(macro.file()));
        remainingFiles.keySet().removeIf(names::contains);
        return new SqlLibrary(remainingViews, remainingMacros, remainingFiles);
    }
}
