package dev.observer.internal.postgres.install;

import dev.observer.internal.config.Settings;
import dev.observer.internal.postgres.driver.Login;
import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.support.ConfigurationException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Makes sure that our schema exists in a format that this release can use. */
public final class PostgresInstaller {

    private static final Log LOG = LogFactory.getLog(PostgresInstaller.class);
    private static final int ATTEMPTS = 5;

    private final Settings settings;
    private final Scripts scripts;
    private volatile boolean current;
    private volatile String upgradeFailure = "observer.postgres.install is \"validate\".";

    public PostgresInstaller(Settings settings) {
        this.settings = settings;
        this.scripts = new Scripts(settings.prefix());
    }

    private record Found(boolean schema, boolean installed, boolean occupied, boolean usable, int format) {}

    /** Installs as whoever the connection is, and lets the application's role in. */
    public void install(Queries queries, Login application, List<Claim> claims) throws SQLException {
        application.requireApartFrom(settings.prefix());
        if (queries.one("SELECT pg_catalog.pg_is_in_recovery()", row -> row.getBoolean(1))) {
            throw new ConfigurationException(
                    "The DataSource leads to a read-only standby, and Observer has to write: it puts triggers on the tables, and numbers their commits.",
                    "Connect to the primary, with targetServerType=primary if the URL has several hosts. In an application that only reads, set observer.enabled=false, or leave this DataSource out of observer.data-sources.");
        }
        for (int attempt = 1; ; attempt++) {
            Found found = find(queries);
            if (found.installed()) {
                check(queries, found, application, claims);
                upgrade(queries);
                return;
            }
            if (found.occupied()) {
                throw new ConfigurationException(
                        "observer.prefix is \"" + settings.prefix()
                                + "\", but a schema of that name holds other things already.",
                        "Choose another prefix.");
            }
            String forDba = scripts.forDba(
                    scripts.install(found.schema())
                            + scripts.grant(application.role(), false)
                            + (settings.postgres().isLogical() ? scripts.createPublications() : ""),
                    claims);
            if (!settings.mayInstall()) {
                throw needsDba(
                        "observer.postgres.install is \"validate\", and schema \"" + settings.prefix()
                                + "\" is not installed.",
                        forDba,
                        null);
            }
            try {
                queries.write(scripts.install(found.schema()) + scripts.grant(application.role(), true));
                return;
            } catch (SQLException failure) {
                if (Queries.isState(failure, "42501")) {
                    throw needsDba(
                            "Observer may not install its schema \"" + settings.prefix() + "\": " + firstLine(failure),
                            forDba,
                            failure);
                }
                // Of several instances that start at once one wins, and the others find its work.
                if (attempt == ATTEMPTS || !Queries.isState(failure, "23505", "42P06", "42P07", "42710", "40P01")) {
                    throw failure;
                }
            }
        }
    }

    /** Upgrades the schema if it may. The old format stays usable, so a failure stops nothing. */
    public void upgrade(Queries queries) throws SQLException {
        for (int attempt = 0; attempt < ATTEMPTS && settings.mayInstall() && !isCurrent(queries); attempt++) {
            try {
                queries.write(scripts.upgrade());
                LOG.info("Upgraded schema \"" + settings.prefix() + "\" to format " + Scripts.FORMAT + ".");
            } catch (SQLException failure) {
                upgradeFailure = "the upgrade failed: " + firstLine(failure);
                if (!Queries.isState(failure, "55P03", "40", "XX000")) {
                    return;
                }
            }
        }
    }

    public void warnIfOutdated(Queries queries, List<Claim> claims) throws SQLException {
        if (!isCurrent(queries)) {
            LOG.warn("Schema \"" + settings.prefix() + "\" is that of an earlier release of Observer, and "
                    + upgradeFailure
                    + " Changes are captured as that release did, so a failover while the application is down goes unnoticed. Have a DBA run this SQL:\n\n"
                    + scripts.forDba(scripts.upgrade(), claims));
        }
    }

    /** Refuses a setting that the format of an earlier release cannot serve. */
    public void requireCurrent(Queries queries, String setting, List<Claim> claims) throws SQLException {
        if (!isCurrent(queries)) {
            throw needsDba(
                    setting + ", but schema \"" + settings.prefix()
                            + "\" is that of an earlier release of Observer, and " + upgradeFailure,
                    scripts.forDba(scripts.upgrade(), claims),
                    null);
        }
    }

    /** Whether this release's functions are installed. */
    public boolean isCurrent(Queries queries) throws SQLException {
        return current || find(queries).format() >= Scripts.FORMAT;
    }

    /** The same as of the last look. */
    public boolean wasCurrent() {
        return current;
    }

    public boolean isInstalled(Queries queries) throws SQLException {
        return find(queries).installed();
    }

    private Found find(Queries queries) throws SQLException {
        Found found = queries
                .query(
                        """
                SELECT EXISTS (SELECT FROM pg_proc WHERE pronamespace = n.oid AND proname = 'number_commits'),
                       EXISTS (SELECT FROM pg_class WHERE relnamespace = n.oid),
                       has_schema_privilege(n.oid, 'USAGE') AND EXISTS (SELECT FROM pg_proc WHERE pronamespace = n.oid
                           AND proname = 'number_commits' AND has_function_privilege(oid, 'EXECUTE')),
                            (SELECT substring(f.prosrc FROM '[0-9]+')::integer FROM pg_proc f JOIN pg_proc t USING (pronamespace)
                                WHERE pronamespace = n.oid AND f.proname = 'installed_format' AND t.proname = 'check_timeline'
                                    AND has_function_privilege(t.oid, 'EXECUTE'))
                        FROM pg_namespace n WHERE nspname = ?""",
                        row -> new Found(true, row.getBoolean(1), row.getBoolean(2), row.getBoolean(3), row.getInt(4)),
                        settings.prefix())
                .stream()
                .findFirst()
                .orElse(new Found(false, false, false, false, 0));
        current = found.format() >= Scripts.FORMAT;
        return found;
    }

    private void check(Queries queries, Found found, Login application, List<Claim> claims) throws SQLException {
        if (!found.usable()) {
            String role = queries.one("SELECT current_user", row -> row.getString(1));
            throw needsDba(
                    "Role \"" + role + "\" may not use Observer's schema \"" + settings.prefix() + "\".",
                    scripts.forDba(scripts.upgrade() + scripts.grant(role, !role.equals(application.role())), claims),
                    null);
        }
        int oldest = queries.one("SELECT max(oldest_format) FROM @schema@.meta", row -> row.getInt(1));
        if (oldest > Scripts.FORMAT) {
            throw new ConfigurationException(
                    "Schema \"" + settings.prefix() + "\" was upgraded by a later release of Observer: it needs format "
                            + oldest + ", and this release has format " + Scripts.FORMAT + ".",
                    "Upgrade this application's Observer.");
        }
    }

    /** Tables cannot be given their triggers, because we may not repair or because the schema's owner lacks a privilege. */
    ConfigurationException needsTriggers(Queries queries, Map<Long, TableName> tables, List<Claim> claims)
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
