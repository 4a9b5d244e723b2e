package dev.observer.internal.sqlite.catalog;

import dev.observer.internal.sql.Lexer;
import dev.observer.internal.sql.SqlStatement;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.driver.SqliteSyntax;
import java.util.Collection;
import java.util.Optional;

/** Finds the table that a write or a table's DDL is aimed at. */
public final class StatementTarget {

    private StatementTarget() {}

    /** The bare name in lower case. */
    public static Optional<String> of(SqlStatement statement) {
        return from(statement.atVerb());
    }

    /** Whether a write may reach the table: by itself, through one of these triggers, or by a foreign key's action. */
    public static boolean mayReach(SqlStatement write, Table table, Collection<UserTrigger> triggers) {
        String name = SqlText.fold(table.name());
        SqlStatement definition = new SqlStatement(table.sql(), SqliteSyntax.SYNTAX);
        return of(write).map(name::equals).orElse(true)
                || triggers.stream().anyMatch(trigger -> trigger.writes().contains(name))
                || definition.mentions("cascade")
                || definition.mentions("set");
    }

    /** As {@link #of}, for a lexer that stands on the verb. It moves on. */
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
