package dev.observer.internal.state;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.schema.MessageTable;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes statements from SQL in which {@code @name} stands for one of Observer's tables. */
record StateSql(OwnSchema schema) {

    private static final Pattern TABLE = Pattern.compile("@(\\w+)");

    Fragment of(String text, @Nullable Object... arguments) {
        return new Fragment(
                TABLE.matcher(text).replaceAll(found -> Matcher.quoteReplacement(table(found.group(1)))),
                Arrays.asList(arguments));
    }

    private String table(String name) {
        return name.equals("inbox") ? schema.table(MessageTable.INBOX) : schema.table(name);
    }

    /** PostgreSQL refuses text that holds a NUL. */
    static String storable(String error) {
        return error.replace('\0', ' ');
    }
}
