package dev.observer.internal.postgres;

import dev.observer.internal.dialect.QueryDialect;
import dev.observer.internal.jdbc.Cleanup;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.postgres.driver.PostgresSyntax;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.Syntax;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGStatement;

/** Live queries on PostgreSQL. The locks that a query has taken tell its tables, even those that a function read. */
final class PostgresQueries implements QueryDialect {
    /**
     * What the session has set, but for what only suits its own statements. The catalog does not list an application's own
     * settings, such as the tenant of a policy, so their names are taken from the SQL that reads them. Users' objects
     * have numbers from 16384, and 2077 and 3294 are those of current_setting. The role comes last, as it may not set the others.
     */
    private static final String SETTINGS = """
            WITH texts (sql) AS (
                SELECT ?::text
                UNION ALL SELECT coalesce(pg_get_function_sqlbody(oid), prosrc) FROM pg_catalog.pg_proc
                    WHERE oid >= 16384 AND (prosrc ILIKE '%current_setting%' OR prosqlbody::text ~ 'funcid (2077|3294) ')
                UNION ALL SELECT pg_get_expr(polqual, polrelid) FROM pg_catalog.pg_policy WHERE polqual::text ~ 'funcid (2077|3294) '
                UNION ALL SELECT pg_get_ruledef(oid) FROM pg_catalog.pg_rewrite WHERE oid >= 16384 AND ev_action::text ~ 'funcid (2077|3294) '),
            names (name) AS (
                SELECT name FROM pg_catalog.pg_settings
                WHERE source = 'session' AND context = 'user' AND name !~ '^(default_)?transaction_|timeout$|^temp_buffers$'
                UNION SELECT unnest(ARRAY['search_path', 'TimeZone', 'role'])
                UNION SELECT (regexp_matches(sql, 'current_setting *[(] *''([[:alnum:]_$]+[.][[:alnum:]_$.]+)''', 'gi'))[1] FROM texts)
            SELECT name, current_setting(name, true) FROM names ORDER BY name = 'role'""";

    /** A row of the catalog gets another xmin whenever it is written. */
    private static final String VERSION = """
            SELECT concat_ws(' ', count(*), sum(hashtext(version))) FROM (
                SELECT concat_ws(' ', r.oid, r.xmin, c.relname, c.relnamespace) FROM pg_catalog.pg_rewrite r
                    JOIN pg_catalog.pg_class c ON c.oid = r.ev_class WHERE r.oid >= 16384 AND c.relpersistence <> 't'
                UNION ALL SELECT concat_ws(' ', oid, xmin) FROM pg_catalog.pg_proc WHERE oid >= 16384
                UNION ALL SELECT concat_ws(' ', oid, xmin) FROM pg_catalog.pg_policy) definitions (version)""";

    /** Of the views and policies that the query has locked, and of the functions that any of these texts calls. */
    private static final String DEFINITIONS = """
            WITH RECURSIVE locked AS (SELECT relation FROM pg_catalog.pg_locks WHERE pid = pg_backend_pid() AND relation >= 16384),
            texts (sql) AS (
                (SELECT ?::text COLLATE "C"
                    UNION SELECT pg_get_viewdef(oid) FROM locked JOIN pg_catalog.pg_class ON oid = relation AND relkind = 'v'
                    UNION SELECT pg_get_expr(polqual, polrelid) FROM locked JOIN pg_catalog.pg_policy ON polrelid = relation)
                UNION SELECT coalesce(pg_get_function_sqlbody(oid), prosrc) FROM texts JOIN pg_catalog.pg_proc
                    ON oid >= 16384 AND strpos(lower(sql), lower(proname) || '(') > 0)
            SELECT string_agg(sql, ' ') FROM texts""";

    @Override
    public Set<Syntax> syntax() {
        return PostgresSyntax.SYNTAX;
    }

    @Override
    public Map<String, @Nullable Object> scope(Connection connection, String sql) throws SQLException {
        Map<String, @Nullable Object> settings = new LinkedHashMap<>();
        new Fragment(SETTINGS, List.of(sql)).query(connection, row -> {
            settings.put(row.getString(1), row.getString(2));
            return true;
        });
        return settings;
    }

    @Override
    public String definitionsVersion(Connection connection) throws SQLException {
        return Fragment.of(VERSION).query(connection, row -> row.getString(1)).get(0);
    }

    @Override
    public <T> T read(Connection connection, Map<String, @Nullable Object> scope, SqlCall<T> work) throws SQLException {
        boolean autoCommit = connection.getAutoCommit();
        connection.setAutoCommit(false);
        return Cleanup.always(
                () -> {
                    begin(connection, scope);
                    return work.call();
                },
                () -> {
                    if (!connection.isClosed()) {
                        connection.rollback();
                        connection.setAutoCommit(autoCommit);
                    }
                });
    }

    /**
     * A serializable query would leave predicate locks, and could make the server abort the application's writers. And after
     * {@code setReadOnly} a router would choose a replica, which may not have the commit yet.
     */
    private static void begin(Connection connection, Map<String, @Nullable Object> scope) throws SQLException {
        Fragment script = Fragment.of(
                "SET TRANSACTION ISOLATION LEVEL READ COMMITTED, READ ONLY; SELECT ",
                Fragment.join(
                        ", ",
                        scope.entrySet().stream()
                                .map(each -> setting(each.getKey(), each.getValue()))
                                .toList()));
        try (PreparedStatement statement = connection.prepareStatement(script.text())) {
            // This undoes prepareThreshold=-1, under which the SELECT would take its snapshot before the SET has run.
            PGStatement driver = statement.unwrap(PGStatement.class);
            driver.setPrepareThreshold(Math.max(0, driver.getPrepareThreshold()));
            script.bind(statement);
            statement.execute();
        }
    }

    @Override
    public Reads reads(Connection connection, String sql) throws SQLException {
        return new Reads(
                lockedTables(connection),
                new Fragment(DEFINITIONS, List.of(sql))
                        .query(connection, row -> row.getString(1))
                        .get(0));
    }

    // A setting that the caller never had is emptied, since this connection may have it from another tenant.
    private static Fragment setting(String name, @Nullable Object value) {
        return new Fragment(
                "CASE WHEN current_setting(?, true) IS DISTINCT FROM ?::text THEN set_config(?, coalesce(?::text, ''), true) END",
                Arrays.asList(name, value, name, value));
    }

    private static Set<TableName> lockedTables(Connection connection) throws SQLException {
        return Set.copyOf(Fragment.of("""
                SELECT n.nspname, root.relname, c.relkind FROM pg_catalog.pg_locks l
                JOIN pg_catalog.pg_class c ON c.oid = l.relation
                JOIN pg_catalog.pg_class root ON root.oid = coalesce(pg_partition_root(c.oid), c.oid)
                JOIN pg_catalog.pg_namespace n ON n.oid = root.relnamespace
                WHERE l.pid = pg_backend_pid() AND c.relkind IN ('r', 'p', 'm', 'f') AND n.nspname NOT IN ('pg_catalog', 'information_schema')""").query(connection, row -> {
            TableName table = new TableName(row.getString(1), row.getString(2));
            if (row.getString(3).matches("[mf]") || table.schema().startsWith("pg_temp")) {
                throw QueryDialect.unobservable(
                        table.toString(), "a materialized view, a foreign table or a temporary one");
            }
            return table;
        }));
    }
}
