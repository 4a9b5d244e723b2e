package dev.observer.internal.postgres.session;

import dev.observer.internal.sql.Lexer;
import dev.observer.internal.sql.SqlStatement;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.postgresql.jdbc.EscapeSyntaxCallMode;

/**
 * What running a statement may involve, as far as its text shows. An unknown statement may do anything. The order
 * matters: several statements have the effect that comes last here.
 */
enum StatementEffect {
    /** Runs none of the application's code in the database. */
    NONE,
    /** A query that names no function. It can write only through one that a view, a policy or an operator hides. */
    QUERY,
    /** May write, and behaves the same between BEGIN and COMMIT as it does alone. */
    ONE_TRANSACTION,
    /** May write, and may commit on its way or refuse to run in a transaction block. */
    OWN_TRANSACTIONS;

    /** Keywords, types and built-in functions that queries often have before a parenthesis. A miss only costs time. */
    private static final Set<String> READ_ONLY_CALLS = Set.of("""
            all and any array as between by case distinct else except exists filter from having in intersect join \
            lateral like limit materialized not offset on or over row select some then union using values when where \
            cast char decimal numeric timestamp varchar \
            abs array_agg avg coalesce concat count current_schema current_setting currval date_trunc extract greatest \
            least length lower max min nextval now nullif rank round row_number string_agg substring sum trim unnest \
            upper version""".split(" "));

    private static final List<String> WRITES = List.of("insert", "update", "delete", "merge");
    private static final Pattern MAY_COMMIT = Pattern.compile("(?i)commit|rollback|\\bcall\\b");

    /** {@code escapes} says whether the driver turns JDBC's call escape into a SELECT or a CALL. */
    static StatementEffect of(SqlStatement statement, EscapeSyntaxCallMode escapes) {
        if (statement.kind() == SqlStatement.Kind.CONTROL) {
            return NONE;
        }
        return switch (statement.verb()) {
            case "", "show", "listen", "unlisten", "notify", "deallocate" -> NONE;
            case "set", "reset", "discard", "prepare", "lock" -> NONE;
            case "select", "values", "table", "(" ->
                namesFunction(statement) || hasWritingClause(statement) ? ONE_TRANSACTION : QUERY;
            case "insert", "update", "delete", "merge", "copy", "truncate", "explain", "execute" -> ONE_TRANSACTION;
            case "do" -> MAY_COMMIT.matcher(statement.text()).find() ? OWN_TRANSACTIONS : ONE_TRANSACTION;
            case "{" -> callsProcedure(statement, escapes) ? OWN_TRANSACTIONS : ONE_TRANSACTION;
            default -> OWN_TRANSACTIONS;
        };
    }

    StatementEffect and(StatementEffect other) {
        return compareTo(other) >= 0 ? this : other;
    }

    /** Whether a look at the log after its commit is worth a query. Where this errs, the poll finds the changes. */
    static boolean likelyWrites(SqlStatement statement) {
        return statement.kind() != SqlStatement.Kind.READ
                || hasWritingClause(statement)
                || (namesFunction(statement) && !readsTable(statement));
    }

    private static boolean namesFunction(SqlStatement query) {
        return !READ_ONLY_CALLS.containsAll(query.calls());
    }

    private static boolean hasWritingClause(SqlStatement query) {
        return query.startsWith("with") && WRITES.stream().anyMatch(query::mentions);
    }

    /** False for {@code SELECT f()} and {@code SELECT * FROM f()}. */
    private static boolean readsTable(SqlStatement query) {
        Lexer lexer = query.atVerb();
        if (!lexer.skipTo("from") || !lexer.next()) {
            return false;
        }
        boolean named = lexer.isName();
        while (lexer.next() && lexer.is('.')) {
            lexer.next();
        }
        return !named || !lexer.is('(');
    }

    private static boolean callsProcedure(SqlStatement escape, EscapeSyntaxCallMode mode) {
        Lexer lexer = escape.atVerb();
        lexer.next();
        return mode == EscapeSyntaxCallMode.CALL || (mode == EscapeSyntaxCallMode.CALL_IF_NO_RETURN && !lexer.is('?'));
    }
}
