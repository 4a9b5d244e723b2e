package dev.observer.internal.postgres.session;

import dev.observer.internal.sql.CopyStatement;
import dev.observer.internal.sql.Lexer;
import dev.observer.internal.sql.SqlStatement;
import dev.observer.internal.sql.SqlText;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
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

    private static final List<String> AROUND_NAMES = List.of("if", "exists", "cascade", "restrict", "finalize");

    private final String prefix;
    private final BooleanSupplier active;
    private final BooleanSupplier excludesColumns;

    /** The tables that the application has created since it started, in lower case. Only those are taken for copies. */
    private final Set<String> created = ConcurrentHashMap.newKeySet();

    public DdlFollower(String prefix, BooleanSupplier active, BooleanSupplier excludesColumns) {
        this.excludesColumns = excludesColumns;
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

    /** What must run before a statement that fills a new table from others, so that its trigger leaves out their secrets. */
    @Nullable
    String before(SqlStatement statement) {
        if (created.isEmpty() || !CopyStatement.insertsFromQuery(statement)) {
            return null;
        }
        return CopyStatement.of(statement)
                .filter(copy ->
                        created.contains(copy.table()) && !copy.sources().isEmpty())
                .map(copy -> perform(noteCopy(copy)))
                .orElse(null);
    }

    /** What must run right before a statement that may take partitions away, to find those that are empty. */
    @Nullable
    String beforeRemoval(SqlStatement statement, Connection connection) {
        List<String> tables = follows(statement, connection) ? removedTables(statement) : List.of();
        // It waits for the statement's own locks, so a wait that fails is the statement's failure.
        return tables.isEmpty()
                ? null
                : "DO $observer$ BEGIN "
                        + call(tables.stream()
                                .map(table -> "pg_catalog.to_regclass(" + literal(table) + ")")
                                .collect(Collectors.joining(", ", "note_empty_partitions(ARRAY[", "])")))
                        + "EXCEPTION WHEN lock_not_available OR deadlock_detected THEN RAISE; WHEN OTHERS THEN NULL; END $observer$";
    }

    /** The tables that it drops or detaches, as it spells them. */
    private static List<String> removedTables(SqlStatement statement) {
        Lexer lexer = atObject(statement);
        boolean removes = lexer.is("table")
                && (statement.verb().equals("drop")
                        || (statement.verb().equals("alter")
                                && lexer.skipTo("detach")
                                && lexer.next()
                                && lexer.is("partition")));
        List<String> tables = new ArrayList<>();
        StringBuilder name = new StringBuilder();
        while (removes && lexer.next()) {
            if (lexer.is(',')) {
                tables.add(name.toString());
                name.setLength(0);
            } else if ((lexer.isName() || lexer.is('.'))
                    && AROUND_NAMES.stream().noneMatch(lexer::is)) {
                name.append(statement.text(), lexer.start(), lexer.end());
            }
        }
        if (!name.isEmpty()) {
            tables.add(name.toString());
        }
        return tables;
    }

    String after(SqlStatement statement) {
        String verb = effectOnNamedTables(statement);
        return verb == null
                ? afterAny(List.of(statement))
                : perform(noteCopies(List.of(statement))
                        + call("after_named_ddl('" + verb + "', " + array(names(statement)) + "::pg_catalog.name[])"));
    }

    /** Looks at every table that the transaction has locked, so it serves for other statements too. */
    String afterAny(List<SqlStatement> statements) {
        return perform(noteCopies(statements)
                + call("after_ddl(" + !statements.get(0).verb().equals("do") + ")"));
    }

    private String noteCopies(List<SqlStatement> statements) {
        StringBuilder calls = new StringBuilder();
        for (SqlStatement statement : excludesColumns.getAsBoolean() ? statements : List.<SqlStatement>of()) {
            CopyStatement.of(statement).ifPresent(copy -> {
                if (statement.kind() == SqlStatement.Kind.DDL) {
                    created.add(copy.table());
                }
                if (created.contains(copy.table()) && !copy.sources().isEmpty()) {
                    calls.append(noteCopy(copy));
                }
            });
        }
        return calls.toString();
    }

    private String noteCopy(CopyStatement copy) {
        List<CopyStatement.Source> sources = List.copyOf(copy.sources());
        return call("note_copy(pg_catalog.to_regclass(" + literal(copy.target()) + "), "
                + array(copy.columns()) + "::pg_catalog.text[], ARRAY"
                + sources.stream().map(CopyStatement.Source::position).toList() + ", "
                + array(sources.stream().map(CopyStatement.Source::name).toList()) + ", "
                + array(copy.names())
                + " || pg_catalog.lower(pg_catalog.current_schemas(false)::pg_catalog.text)::pg_catalog.text[])");
    }

    private String call(String function) {
        return "PERFORM " + SqlText.quote(prefix) + "." + function + "; ";
    }

    // If it fails, the next schema check repairs the table and publishes ChangesMissed. The DDL itself must stand, also
    // if it is this block that runs into the application's time-out, which OTHERS leaves out.
    private static String perform(String calls) {
        return "DO $observer$ BEGIN " + calls
                + "EXCEPTION WHEN query_canceled OR OTHERS THEN RAISE LOG 'Observer could not follow DDL: %', SQLERRM; END $observer$";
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

    /** Every word that could be a name. */
    private static Set<String> names(SqlStatement statement) {
        Set<String> names = new LinkedHashSet<>();
        for (Lexer lexer = statement.atVerb(); lexer.next(); ) {
            if (lexer.isName()) {
                names.add(lexer.isWord() ? SqlText.fold(lexer.name()) : lexer.name());
            }
        }
        return names;
    }

    private static String array(Collection<String> texts) {
        return texts.stream().map(DdlFollower::literal).collect(Collectors.joining(", ", "ARRAY[", "]"));
    }

    /** No dollar sign is left that could end our block. */
    private static String literal(String text) {
        return "E'" + text.replace("\\", "\\\\").replace("'", "''").replace("$", "\\044") + "'";
    }
}
