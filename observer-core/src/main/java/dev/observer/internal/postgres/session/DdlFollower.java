package dev.observer.internal.postgres.session;

import dev.observer.internal.sql.Lexer;
import dev.observer.internal.sql.SqlStatement;
import dev.observer.internal.sql.SqlText;
import java.sql.Connection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Says which of the application's statements the triggers must follow, and with what statement of ours. */
public final class DdlFollower {

    private static final Pattern ENDS_TRANSACTIONS = Pattern.compile("(?i)\\b(commit|rollback)\\b");
    private static final Pattern CALLS = Pattern.compile("(?i)\\bcall\\b");
    private static final Pattern UNICODE_NAME = Pattern.compile("(?i)u&\"");
    private static final List<String> MODIFIERS = List.of("unlogged", "foreign");
    private static final List<String> OBJECTS = List.of("table", "schema", "trigger", "owned");

    private final String prefix;
    private final BooleanSupplier active;

    public DdlFollower(String prefix, BooleanSupplier active) {
        this.prefix = prefix;
        this.active = active;
    }

    boolean follows(SqlStatement statement, Connection connection) {
        if (statement.kind() != SqlStatement.Kind.DDL || statement.mentions("concurrently") || !active.getAsBoolean()) {
            return false;
        }
        if (statement.verb().equals("do")) {
            // The simple protocol runs the statements of one text in a transaction block, where a procedure cannot
            // commit.
            return !ENDS_TRANSACTIONS.matcher(statement.text()).find()
                    && !(CALLS.matcher(statement.text()).find() && DriverSettings.sendsSimpleQueries(connection));
        }
        Lexer object = atObject(statement);
        return statement.verb().equals("select")
                || OBJECTS.stream().anyMatch(object::is)
                || (statement.verb().equals("alter") && object.is("type"))
                || (statement.verb().equals("drop") && statement.mentions("cascade"));
    }

    String after(SqlStatement statement) {
        String verb = effectOnNamedTables(statement);
        return verb == null
                ? afterAny(statement)
                : perform("after_named_ddl('" + verb + "', " + names(statement) + ")");
    }

    /** Looks at every table that the transaction has locked, so it serves for other statements before or after this one too. */
    String afterAny(SqlStatement statement) {
        return perform("after_ddl(" + !statement.verb().equals("do") + ")");
    }

    // If it fails, the next schema check repairs the table and publishes ChangesMissed. The DDL itself must stand, also
    // if it is this block that runs into the application's time-out, which OTHERS leaves out.
    private String perform(String call) {
        return "DO $observer$ BEGIN PERFORM " + SqlText.quote(prefix) + "." + call
                + "; EXCEPTION WHEN query_canceled OR OTHERS THEN RAISE LOG 'Observer could not follow DDL: %', SQLERRM; END $observer$";
    }

    /** Create, alter or drop. Null if it may touch tables that are neither named nor related to a named one. */
    private static @Nullable String effectOnNamedTables(SqlStatement statement) {
        String verb = statement.verb();
        Lexer object = atObject(statement);
        if (verb.equals("do") || UNICODE_NAME.matcher(statement.text()).find()) {
            return null;
        }
        if (verb.equals("select") || (verb.equals("create") && (object.is("table") || object.is("schema")))) {
            return "create";
        }
        if (statement.mentions("drop") && statement.mentions("cascade")) {
            return null;
        }
        return object.is("table") ? verb : object.is("trigger") ? "alter" : null;
    }

    private static Lexer atObject(SqlStatement statement) {
        Lexer lexer = statement.atVerb();
        do {
            lexer.next();
        } while (MODIFIERS.stream().anyMatch(lexer::is));
        return lexer;
    }

    /** Every word that could be a name, as an array. No dollar sign is left that could end our block. */
    private static String names(SqlStatement statement) {
        Set<String> names = new LinkedHashSet<>();
        for (Lexer lexer = statement.atVerb(); lexer.next(); ) {
            if (lexer.isName()) {
                names.add(lexer.isWord() ? SqlText.fold(lexer.name()) : lexer.name());
            }
        }
        return names.stream()
                .map(name ->
                        "E'" + name.replace("\\", "\\\\").replace("'", "''").replace("$", "\\044") + "'")
                .collect(Collectors.joining(", ", "ARRAY[", "]::pg_catalog.name[]"));
    }
}
