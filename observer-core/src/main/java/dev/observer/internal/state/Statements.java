package dev.observer.internal.state;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.schema.MessageTable;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes statements from SQL in which {@code @name} stands for one of Observer's tables. */
record Statements(UnaryOperator<String> tables) {

    private static final Pattern TABLE = Pattern.compile("@(\\w+)");

    static Statements on(StateAccess access) {
        return new Statements(name -> name.equals("inbox") ? access.table(MessageTable.INBOX) : access.table(name));
    }

    Fragment of(String text, @Nullable Object... arguments) {
        return new Fragment(
                TABLE.matcher(text).replaceAll(found -> Matcher.quoteReplacement(tables.apply(found.group(1)))),
                Arrays.asList(arguments));
    }

    /** PostgreSQL refuses text that holds a NUL. */
    static String storable(String error) {
        return error.replace('\0', ' ');
    }
}
