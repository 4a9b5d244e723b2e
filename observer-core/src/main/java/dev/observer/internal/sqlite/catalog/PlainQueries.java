package dev.observer.internal.sqlite.catalog;

import dev.observer.internal.sql.Lexer;
import dev.observer.internal.sql.SqlStatement;
import dev.observer.internal.sql.SqlText;
import java.util.Set;

/**
 * Recognises queries that go on undisturbed if their connection makes a trigger. SQLite then aborts a running query when it
 * next opens a table or an index. A join of ordinary tables has opened all of them before its first row, whatever its plan.
 */
public final class PlainQueries {

    /** These can have SQLite open a table in the middle of a query. So can IN, unless a list follows. */
    private static final Set<String> OPENING_LATE =
            Set.of("select", "values", "with", "union", "intersect", "except", "or", "right", "full", "over");

    private static final Set<String> BEFORE_TABLE = Set.of("from", "join");
    private static final Set<String> AFTER_TABLES = Set.of("where", "group", "order", "limit");

    private PlainQueries() {}

    /** False wherever there is doubt. All names must be those of this schema. */
    public static boolean isPlain(SqlStatement query, SqliteCatalog schema) {
        if (!query.startsWith("select")) {
            return false;
        }
        Lexer lexer = query.atVerb();
        boolean inFrom = false;
        boolean tableIsNext = false;
        boolean afterTable = false;
        boolean afterIn = false;
        while (lexer.next()) {
            String word = lexer.isWord() ? SqlText.fold(lexer.name()) : "";
            if (OPENING_LATE.contains(word)
                    || (tableIsNext && !isTable(lexer, schema))
                    || (afterTable && lexer.is('.'))
                    || (afterIn && !lexer.is('('))) {
                return false;
            }
            inFrom = word.equals("from") || (inFrom && !AFTER_TABLES.contains(word));
            afterTable = tableIsNext;
            tableIsNext = BEFORE_TABLE.contains(word) || (inFrom && lexer.is(',') && lexer.depth() == 0);
            afterIn = word.equals("in");
        }
        return true;
    }

    private static boolean isTable(Lexer lexer, SqliteCatalog schema) {
        return lexer.isName() && schema.table(lexer.name()) != null;
    }
}
