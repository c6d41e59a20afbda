package dev.freshet.analyzer.syntax;

/** Compares SQL identifiers as the engine does. */
public final class SqlIdentifiers {
    private SqlIdentifiers() {}

    /** Converts ASCII letters to lower case. The engine treats no other letters as case-insensitive. */
    public static String foldCase(String identifier) {
        char[] letters = identifier.toCharArray();
        for (int i = 0; i < letters.length; i++) {
            if (letters[i] >= 'A' && letters[i] <= 'Z') {
                letters[i] = Character.toLowerCase(letters[i]);
            }
        }
        return new String(letters);
    }
}
