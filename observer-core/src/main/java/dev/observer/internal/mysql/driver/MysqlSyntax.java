package dev.observer.internal.mysql.driver;

import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.Syntax;
import java.util.Set;

/** How MySQL spells SQL. */
public final class MysqlSyntax {

    public static final Set<Syntax> SYNTAX =
            Set.of(Syntax.BACKTICK_NAMES, Syntax.BACKSLASH_ESCAPES, Syntax.DOUBLE_QUOTED_STRINGS, Syntax.HASH_COMMENTS);

    private MysqlSyntax() {}

    public static String quote(String identifier) {
        return "`" + identifier.replace("`", "``") + "`";
    }

    public static String quote(TableName table) {
        return quote(table.schema()) + "." + quote(table.table());
    }
}
