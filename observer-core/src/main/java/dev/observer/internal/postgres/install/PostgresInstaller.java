package dev.observer.internal.postgres.install;

import dev.observer.internal.config.Settings;
import dev.observer.internal.postgres.driver.Login;
import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.state.Migration;
import dev.observer.internal.state.Migrator;
import dev.observer.internal.support.ConfigurationException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Makes sure that our schema exists in the present format, or says what a DBA must run. */
public final class PostgresInstaller {

    private static final Log LOG = LogFactory.getLog(PostgresInstaller.class);

    private final Settings settings;
    private final Scripts scripts;

    public PostgresInstaller(Settings settings) {
        this.settings = settings;
        this.scripts = new Scripts(settings.prefix());
    }

    /** Installs as whoever the connection is, and lets the application's role in. */
    public void install(Queries queries, Login application, List<PostgresClaim> claims) throws SQLException {
        application.requireApartFrom(settings.prefix());
        if (queries.one("SELECT pg_catalog.pg_is_in_recovery()", row -> row.getBoolean(1))) {
            throw new ConfigurationException(
                    "The DataSource leads to a read-only standby, and Observer has to write: it puts triggers on the tables, and numbers their commits.",
                    "Connect to the primary, with targetServerType=primary if the URL has several hosts. In an application that only reads, set observer.enabled=false, or leave this DataSource out of observer.data-sources.");
        }
        SchemaState found = SchemaState.read(queries, settings.prefix());
        Migration migration = new PostgresMigration(queries, settings.prefix(), application.role());
        Migrator.requireKnown(migration.subject(), found.format());
        requireUsable(queries, found, application, claims);
        if (!found.isScripted() && !settings.mayInstall()) {
            throw needsDba(
                    "observer.postgres.install is \"validate\", and schema \"" + settings.prefix()
                            + (found.installed()
                                    ? "\" is that of an earlier release of Observer."
                                    : "\" is not installed."),
                    forDba(found, application, claims),
                    null);
        }
        try {
            Migrator.migrate(migration);
        } catch (SQLException failure) {
            if (!Queries.isState(failure, "42501")) {
                throw failure;
            }
            throw needsDba(
                    "Observer may not " + (found.installed() ? "upgrade" : "install") + " its schema \""
                            + settings.prefix() + "\": " + firstLine(failure),
                    forDba(found, application, claims),
                    failure);
        }
    }

    /** For the migrations' role, which may own the schema. If it may not upgrade, the application's own role is tried next. */
    public void upgradeIfAllowed(Queries queries, Login application) throws SQLException {
        try {
            if (settings.mayInstall()) {
                Migrator.migrate(new PostgresMigration(queries, settings.prefix(), application.role()));
            }
        } catch (SQLException failure) {
            if (!Queries.isState(failure, "42501")) {
                throw failure;
            }
            LOG.debug("The migrations' role may not upgrade Observer's schema.", failure);
        }
    }

    public boolean isInstalled(Queries queries) throws SQLException {
        return SchemaState.read(queries, settings.prefix()).installed();
    }

    /** False also after a dump of an earlier format has been restored. */
    public boolean isReady(Queries queries) throws SQLException {
        return SchemaState.read(queries, settings.prefix()).isScripted()
                && queries.query("SELECT FROM @schema@.meta WHERE format < ?", row -> true, Migrator.FORMAT)
                        .isEmpty();
    }

    private void requireUsable(Queries queries, SchemaState found, Login application, List<PostgresClaim> claims)
            throws SQLException {
        if (!found.installed() && found.occupied()) {
            throw new ConfigurationException(
                    "observer.prefix is \"" + settings.prefix()
                            + "\", but a schema of that name holds other things already.",
                    "Choose another prefix.");
        }
        if (found.installed() && !found.usable()) {
            String role = queries.one("SELECT current_user", row -> row.getString(1));
            throw needsDba(
                    "Role \"" + role + "\" may not use Observer's schema \"" + settings.prefix() + "\".",
                    scripts.forDba(
                            (found.isScripted() ? "" : String.join("\n", scripts.upgrade()))
                                    + scripts.grant(role, !role.equals(application.role())),
                            claims),
                    null);
        }
    }

    private String forDba(SchemaState found, Login application, List<PostgresClaim> claims) {
        String schema = found.installed()
                ? String.join("\n", scripts.upgrade())
                : String.join("\n", scripts.install(found.exists())) + scripts.grant(application.role(), false);
        return scripts.forDba(schema + (settings.postgres().isLogical() ? scripts.createPublications() : ""), claims);
    }

    /** Tables cannot be given their triggers, because we may not repair or because the schema's owner lacks a privilege. */
    ConfigurationException needsTriggers(Queries queries, Map<Long, TableName> tables, List<PostgresClaim> claims)
            throws SQLException {
        String grants = String.join(
                "",
                queries.query(
                        """
                SELECT DISTINCT statement || chr(10) FROM pg_namespace ours, pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace,
                LATERAL (VALUES
                    (has_schema_privilege(ours.nspowner, n.oid, 'USAGE'), format('GRANT USAGE ON SCHEMA %I TO %s;', n.nspname, ours.nspowner::regrole)),
                    (has_table_privilege(ours.nspowner, c.oid, 'TRIGGER'), format('GRANT TRIGGER ON %I.%I TO %s;', n.nspname, c.relname, ours.nspowner::regrole))
                ) needed(granted, statement)
                WHERE ours.nspname = ? AND c.relkind IN ('r', 'p') AND coalesce(pg_partition_root(c.oid), c.oid)::oid::bigint = ANY (?) AND NOT granted""",
                        row -> row.getString(1),
                        settings.prefix(),
                        tables.keySet().stream().mapToLong(Long::longValue).toArray()));
        return needsDba(
                "The triggers of " + tables.values() + " are missing or outdated, and "
                        + (settings.mayInstall()
                                ? "the application lacks the privileges to repair them."
                                : "observer.postgres.install is \"validate\"."),
                scripts.forDba(grants, claims),
                null);
    }

    private static ConfigurationException needsDba(String problem, String script, @Nullable Throwable cause) {
        return new ConfigurationException(problem, "Have a DBA run this SQL:\n\n" + script, cause);
    }

    private static String firstLine(SQLException failure) {
        return String.valueOf(failure.getMessage()).lines().findFirst().orElse("") + ".";
    }
}
