package dev.observer.internal.sql;

/** Keeps names as names in SQL text. */
public final class SqlText {

    private SqlText() {}

    public static String quote(String identifier) {
        return '"' + identifier.replace("\"", "\"\"") + '"';
    }

    public static String quote(String schema, String name) {
        return quote(schema) + "." + quote(name);
    }

    /** Lower case as the databases see it: for ASCII letters only. */
    public static String fold(String name) {
        char[] folded = null;
        for (int i = 0; i < name.length(); i++) {
            char c = name.charAt(i);
            if (c >= 'A' && c <= 'Z') {
                folded = folded == null ? name.toCharArray() : folded;
                folded[i] = (char) (c + ('a' - 'A'));
            }
        }
        return folded == null ? name : new String(folded);
    }
}
