package dev.observer.internal.sqlite.catalog;

import dev.observer.Operation;
import dev.observer.internal.sql.Lexer;
import dev.observer.internal.sql.SqlStatement;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.driver.SqliteSyntax;
import java.util.HashSet;
import java.util.Set;

/**
 * What matters to capture about one of the application's triggers. Table names are in lower case.
 *
 * @param early whether it runs before an update or a delete
 */
public record UserTrigger(
        String name,
        String table,
        Operation operation,
        boolean early,
        Set<String> writes,
        boolean replaces,
        boolean raisesFail) {

    static UserTrigger parse(String name, String table, String sql) {
        SqlStatement statement = new SqlStatement(sql, SqliteSyntax.SYNTAX);
        Lexer lexer = statement.atVerb();
        boolean early = true;
        Operation operation = Operation.UPDATE;
        while (lexer.next() && !lexer.is("on")) {
            if (lexer.is("insert") || lexer.is("delete")) {
                operation = lexer.is("insert") ? Operation.INSERT : Operation.DELETE;
            }
            early &= !lexer.is("after") && !lexer.is("instead") && !lexer.is("insert");
        }
        lexer.skipTo("begin");
        Set<String> writes = new HashSet<>();
        do {
            if (lexer.is("begin") || lexer.is(';')) {
                lexer.next();
                StatementTarget.from(lexer).ifPresent(writes::add);
            }
        } while (lexer.next());
        return new UserTrigger(
                name,
                SqlText.fold(table),
                operation,
                early,
                writes,
                statement.mentions("replace"),
                statement.calls("raise") && statement.mentions("fail"));
    }
}
