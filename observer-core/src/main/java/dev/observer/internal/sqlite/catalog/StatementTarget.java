package dev.observer.internal.sqlite.catalog;

import dev.observer.internal.sql.Lexer;
import dev.observer.internal.sql.SqlStatement;
import dev.observer.internal.sql.SqlText;
import java.util.Optional;

/** Finds the table that a write or a table's DDL is aimed at. */
public final class StatementTarget {

    private StatementTarget() {}

    /** The bare name in lower case. */
    public static Optional<String> of(SqlStatement statement) {
        return from(statement.atVerb());
    }

    /** The same for a lexer that stands on the verb. It moves on. */
    static Optional<String> from(Lexer lexer) {
        if (!moveToName(lexer)) {
            return Optional.empty();
        }
        String name = lexer.name();
        if (lexer.next() && lexer.is('.') && lexer.next()) {
            name = lexer.name();
        }
        return Optional.of(SqlText.fold(name));
    }

    private static boolean moveToName(Lexer lexer) {
        if (lexer.is("insert") || lexer.is("replace")) {
            return lexer.skipTo("into") && lexer.next();
        }
        if (lexer.is("delete") || lexer.is("alter")) {
            return lexer.skip(2);
        }
        return lexer.is("update") && lexer.next() && (!lexer.is("or") || lexer.skip(2));
    }
}
