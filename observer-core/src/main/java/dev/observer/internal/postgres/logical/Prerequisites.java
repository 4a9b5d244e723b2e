package dev.observer.internal.postgres.logical;

import dev.observer.internal.config.Settings;
import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.postgres.driver.ReplicationConnector;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.support.ConfigurationException;
import dev.observer.internal.support.Refusals;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** Checks what logical capture needs of the server and of the login, and says how to get what is missing. */
final class Prerequisites {

    static final String SETTING = "observer.postgres.capture is \"logical\"";

    private static final String OR_TRIGGERS =
            " Or set observer.postgres.capture=triggers, which needs no server setting.";
    private static final String DATABASE =
            "SELECT current_database() || '@' || extract(epoch FROM pg_postmaster_start_time())";

    private final ReplicationConnector connector;
    private final ModeSwitch steering;
    private final String subject;
    private final String alternative;
    private final boolean mayBeUnbounded;

    Prerequisites(ReplicationConnector connector, Settings settings, ModeSwitch steering) {
        this.connector = connector;
        this.steering = steering;
        this.mayBeUnbounded = settings.postgres().allowUnboundedSlot();
        boolean logical = settings.postgres().isLogical();
        this.subject = logical
                ? SETTING
                : "Logical capture is being switched off, for which its replication slot must be read to the end";
        this.alternative = logical
                ? ""
                : " Keep the settings in observer.postgres.replication until the switch is done. If a DBA drops the slot instead, listeners get ChangesMissed.";
    }

    /** What a role's privileges and a server's settings decide, before anything is changed. */
    void checkAtStart(Queries queries, String prefix) throws SQLException {
        Refusals.checkAll(
                () -> checkLevel(queries),
                () -> checkSlots(queries, prefix),
                () -> checkMessages(queries),
                () -> checkStandbys(queries),
                () -> checkLogin(queries),
                () -> checkBound(queries),
                () -> checkPublications(queries, prefix));
    }

    private void checkLevel(Queries queries) throws SQLException {
        String level = setting(queries, "wal_level");
        if (!level.equals("logical")) {
            throw new ConfigurationException(
                    subject + ", but the server's wal_level is \"" + level + "\".",
                    "Have a DBA run \"ALTER SYSTEM SET wal_level = logical\", and restart the server. A hosted server has a"
                            + " parameter for it, such as rds.logical_replication." + OR_TRIGGERS);
        }
    }

    private void checkBound(Queries queries) throws SQLException {
        if (!mayBeUnbounded && setting(queries, "max_slot_wal_keep_size").equals("-1")) {
            throw new ConfigurationException(
                    subject
                            + ", but the server's max_slot_wal_keep_size is -1. While no instance runs, the replication slot would keep WAL until the disk is full.",
                    "Have a DBA set a limit, such as \"ALTER SYSTEM SET max_slot_wal_keep_size = '10GB'\", and run \"SELECT pg_reload_conf()\"."
                            + " Past it the slot is lost, and listeners get ChangesMissed. To take the risk instead, set"
                            + " observer.postgres.allow-unbounded-slot=true." + OR_TRIGGERS);
        }
    }

    private void checkSlots(Queries queries, String prefix) throws SQLException {
        int most = Integer.parseInt(setting(queries, "max_replication_slots"));
        int others = queries.one(
                "SELECT count(*) FROM pg_replication_slots WHERE slot_name <> ? || '_' || (SELECT oid FROM pg_database WHERE datname = current_database())",
                row -> row.getInt(1),
                prefix);
        if (others >= most) {
            throw new ConfigurationException(
                    subject + ", but the server has no replication slot left: max_replication_slots is " + most + ".",
                    "Have a DBA drop one that pg_replication_slots shows to be unused, or run \"ALTER SYSTEM SET max_replication_slots = "
                            + (most + 10) + "\" and restart the server.");
        }
    }

    private void checkPublications(Queries queries, String prefix) throws SQLException {
        if (queries.one(
                "SELECT count(*) < 2 FROM pg_publication WHERE pubname IN (? || '_rows', ? || '_log')",
                row -> row.getBoolean(1),
                prefix,
                prefix)) {
            steering.requirePublishable(queries);
        }
    }

    private void checkMessages(Queries queries) throws SQLException {
        List<String> grants = queries.query("""
                SELECT format('GRANT EXECUTE ON FUNCTION %s TO PUBLIC;', oid::regprocedure) FROM pg_proc
                WHERE proname = 'pg_logical_emit_message' AND proargtypes[2] = 'text'::regtype AND NOT has_function_privilege(oid, 'EXECUTE')""", row -> row.getString(1));
        if (!grants.isEmpty()) {
            throw new ConfigurationException(
                    subject + ", but the application may not call pg_logical_emit_message.",
                    "Have a DBA run this SQL:\n\n" + String.join("\n", grants) + "\n");
        }
    }

    /** Whether the stream can be opened, and leads to the pool's database. */
    void checkStream(Queries queries) throws SQLException {
        Refusals.checkAll(() -> checkStandbys(queries), () -> checkLogin(queries));
    }

    private void checkLogin(Queries queries) throws SQLException {
        String ours = queries.one(DATABASE, row -> row.getString(1));
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet theirs = statement.executeQuery(DATABASE)) {
            if (!theirs.next() || !ours.equals(theirs.getString(1))) {
                throw new ConfigurationException(
                        subject
                                + ", but the replication connection leads to another server or database than the pool does.",
                        "Set observer.postgres.replication.url to the pool's database, on the primary." + alternative);
            }
        } catch (SQLException failure) {
            throw refused(
                    failure,
                    "Check observer.postgres.replication.url. It must lead to the server itself, past any pooler.");
        }
    }

    /** The server would wait for the relay to confirm each commit, and the relay for its own commit. */
    void checkStandbys(Queries queries) throws SQLException {
        String names = setting(queries, "synchronous_standby_names");
        if (Arrays.stream(names.split("[\\s,()\"]+"))
                .anyMatch(name -> name.equals("*") || name.equalsIgnoreCase(connector.applicationName()))) {
            throw new ConfigurationException(
                    subject + ", but synchronous_standby_names is '" + names
                            + "', so the server could take the relay for a synchronous standby, and every commit would hang.",
                    "Have a DBA list the standbys there by their names." + OR_TRIGGERS);
        }
    }

    /** A refusal that will not pass by itself comes as a {@link ConfigurationException}. */
    Connection connect() throws SQLException {
        try {
            return connector.connect();
        } catch (SQLException failure) {
            String remedy = remedy(failure);
            if (remedy == null) {
                throw failure;
            }
            throw refused(failure, remedy);
        }
    }

    private ConfigurationException refused(SQLException failure, String remedy) {
        return new ConfigurationException(
                subject + ", but role \"" + connector.user() + "\" cannot open a replication connection: "
                        + firstLine(failure),
                remedy + alternative,
                failure);
    }

    private @Nullable String remedy(SQLException failure) {
        if (Queries.isState(failure, "42501")) {
            return "Have a DBA run \"ALTER ROLE " + SqlText.quote(connector.user())
                    + " REPLICATION\" (on Amazon RDS, grant it"
                    + " rds_replication), or name a login that has that in observer.postgres.replication.username and password.";
        }
        if (Queries.isState(failure, "28")) {
            return "Check observer.postgres.replication.username and password, and that pg_hba.conf lets that role into this database.";
        }
        if (Queries.isState(failure, "53300")) {
            return "Have a DBA raise max_wal_senders, and restart the server.";
        }
        return Queries.isState(failure, "08P01", "3D000")
                ? "Set observer.postgres.replication.url to this database on the server itself, past any pooler such as PgBouncer."
                : null;
    }

    private static String setting(Queries queries, String name) throws SQLException {
        return queries.one("SELECT current_setting(?)", row -> row.getString(1), name);
    }

    static String firstLine(SQLException failure) {
        return StringUtils.trimTrailingCharacter(
                        String.valueOf(failure.getMessage()).lines().findFirst().orElse(""), '.')
                + ".";
    }
}
