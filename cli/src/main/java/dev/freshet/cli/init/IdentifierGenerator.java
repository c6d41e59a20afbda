package dev.freshet.cli.init;

import java.util.Locale;
import java.util.Set;

/** Derives table and column names from file and field names. */
final class IdentifierGenerator {
    private IdentifierGenerator() {}

    /** Maps {@code Last Update}, {@code Last_Update} and {@code lastUpdate} to {@code last_update}. */
    static String toSnakeCase(String text, String fallback) {
        String name = text.replaceAll("(?<=\\p{Ll})(?=\\p{Lu})", "_")
                .toLowerCase(Locale.ROOT)
                .replaceAll("[^\\p{L}\\p{M}\\p{N}]+", "_")
                .replaceAll("^_|_$", "");
        return name.isEmpty() ? fallback : Character.isDigit(name.charAt(0)) ? fallback + "_" + name : name;
    }

    /** Appends a number to {@code name} if it is in {@code usedNames}, and adds the result to that set. */
    static String makeUnique(String name, Set<String> usedNames) {
        String candidate = name;
        for (int number = 2; !usedNames.add(candidate); number++) {
            candidate = name + "_" + number;
        }
        return candidate;
    }
}
