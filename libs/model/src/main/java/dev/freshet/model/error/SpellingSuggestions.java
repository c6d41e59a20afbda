package dev.freshet.model.error;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Finds the valid name that is closest to a misspelt one. */
public final class SpellingSuggestions {
    private SpellingSuggestions() {}

    public static Optional<String> findNearest(String input, Collection<String> names) {
        return names.stream().sorted().min(Comparator.comparingInt(name -> computeEditDistance(input, name)));
    }

    /** A sentence to append to an error, with its leading space; empty when no name is close. */
    public static String formatSuggestion(String input, Collection<String> names) {
        return findNearest(input, names)
                .filter(name -> computeEditDistance(input, name) <= Math.max(2, name.length() / 2))
                .map(name -> " Did you mean '" + name + "'?")
                .orElse("");
    }

    private static int computeEditDistance(String first, String second) {
        return LevenshteinDistance.getDefaultInstance()
                .apply(first.toLowerCase(Locale.ROOT), second.toLowerCase(Locale.ROOT));
    }
}
