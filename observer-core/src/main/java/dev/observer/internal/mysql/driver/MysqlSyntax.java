package dev.observer.internal.mysql.driver;

import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.Syntax;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** How MySQL spells SQL. */
public final class MysqlSyntax {

    public static final Set<Syntax> SYNTAX =
            Set.of(Syntax.BACKTICK_NAMES, Syntax.BACKSLASH_ESCAPES, Syntax.DOUBLE_QUOTED_STRINGS, Syntax.HASH_COMMENTS);

    private MysqlSyntax() {}

    /** Whether a name matches a pattern as grants and replication filters have them, with {@code %} and {@code _}. */
    public static boolean isLike(String name, String pattern) {
        String regex = Pattern.compile("(?s)\\\\?(.)")
                .matcher(pattern)
                .results()
                .map(part -> switch (part.group()) {
                    case "%" -> ".*";
                    case "_" -> ".";
                    default -> Pattern.quote(part.group(1));
                })
                .collect(Collectors.joining());
        return name.matches(regex);
    }

    public static String quote(String identifier) {
        return "`" + identifier.replace("`", "``") + "`";
    }

    public static String quote(TableName table) {
        return quote(table.schema()) + "." + quote(table.table());
    }
}
