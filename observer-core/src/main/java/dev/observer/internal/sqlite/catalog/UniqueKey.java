package dev.observer.internal.sqlite.catalog;

import dev.observer.internal.sql.Lexer;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.driver.SqliteSyntax;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * A unique index, which a REPLACE clears the way for.
 *
 * @param where the condition of a partial index, or empty
 */
public record UniqueKey(List<Part> parts, String where, boolean primary) {

    /** A column by its position, or else, with position -1, an expression. */
    public record Part(int column, String expression, String collation) {}

    public static List<UniqueKey> of(RawConnection sql, String schema, Table table) throws SQLException {
        String pragma = "PRAGMA " + SqlText.quote(schema);
        List<UniqueKey> keys = new ArrayList<>();
        for (RawConnection.Values index : sql.query(pragma + ".index_list(" + SqlText.quote(table.name()) + ")")) {
            if (index.number(2) != 0) {
                String[] definition = {""};
                sql.read(
                        "SELECT sql FROM " + SqlText.quote(schema, "sqlite_master")
                                + " WHERE type = 'index' AND name = ?",
                        statement -> definition[0] = Objects.toString(sql.value(statement, 0), ""),
                        index.text(1));
                List<String> terms = terms(definition[0]);
                List<Part> parts = sql.query(pragma + ".index_xinfo(" + SqlText.quote(index.text(1)) + ")").stream()
                        .filter(part -> part.number(5) != 0)
                        .map(part -> part.number(1) >= 0
                                ? new Part((int) part.number(1), "", part.text(4))
                                : new Part(-1, terms.get((int) part.number(0)), part.text(4)))
                        .toList();
                keys.add(
                        new UniqueKey(parts, where(definition[0]), index.text(3).equals("pk")));
            }
        }
        return keys;
    }

    /** The indexed terms of CREATE INDEX, without ASC and DESC. */
    private static List<String> terms(String definition) {
        List<String> terms = new ArrayList<>();
        Lexer lexer = new Lexer(definition, SqliteSyntax.SYNTAX);
        int start = -1;
        int end = -1;
        while (lexer.next()) {
            if (lexer.depth() == 0 ? lexer.is(')') : lexer.depth() == 1 && lexer.is(',')) {
                terms.add(start < 0 ? "" : definition.substring(start, end));
                start = -1;
            } else if (lexer.depth() > 0 && !(lexer.depth() == 1 && (lexer.is("asc") || lexer.is("desc")))) {
                start = start < 0 ? lexer.start() : start;
                end = lexer.end();
            }
        }
        return terms;
    }

    private static String where(String definition) {
        Lexer lexer = new Lexer(definition, SqliteSyntax.SYNTAX);
        if (!lexer.skipTo("where")) {
            return "";
        }
        int start = lexer.end();
        int end = start;
        // Up to the last token, since a comment that follows would swallow the rest of the trigger.
        while (lexer.next()) {
            end = lexer.end();
        }
        return definition.substring(start, end);
    }
}
