package dev.observer.internal.mysql.log;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.mysql.driver.MysqlSyntax;
import dev.observer.internal.state.Migration;
import dev.observer.internal.state.Migrator;
import dev.observer.internal.support.ConfigurationException;
import java.security.SecureRandom;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;
import java.util.UUID;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Makes Observer's database. Several instances may do so at once. */
public final class MysqlInstaller {

    private static final Log LOG = LogFactory.getLog(MysqlInstaller.class);
    private static final Set<Integer> DENIED = Set.of(1044, 1142);

    private final OwnTables tables;

    public MysqlInstaller(OwnTables tables) {
        this.tables = tables;
    }

    /** The row of {@code meta} is written last. */
    public boolean isInstalled(Connection connection) throws SQLException {
        Migration migration = new MysqlMigration(tables, connection);
        int format = migration.stored().format();
        Migrator.requireKnown(migration.subject(), format);
        return format > 0;
    }

    /** Makes the tables, or brings them to the present format. */
    public void migrate(Connection connection) throws SQLException {
        MysqlMigration migration = new MysqlMigration(tables, connection);
        try {
            Migrator.migrate(migration);
        } catch (SQLException failure) {
            if (!DENIED.contains(failure.getErrorCode())) {
                throw failure;
            }
            String to = " ON " + MysqlSyntax.quote(tables.schema()) + ".* TO " + account(connection) + ";\n";
            if (LOG.isDebugEnabled()) {
                LOG.debug("An administrator can run this, with mysql --force:\n\n" + migration.script()
                        + "GRANT SELECT, INSERT, UPDATE, DELETE" + to);
            }
            throw new ConfigurationException(
                    "Observer keeps its tables in database " + tables.schema()
                            + ", which the application's login may not make or change.",
                    "Have an administrator run:\n  GRANT ALL" + to
                            + "For a script that needs fewer grants, set logging.level."
                            + MysqlInstaller.class.getPackageName() + "=debug.",
                    failure);
        }
    }

    /** Completes the installation, unless another instance has. The relay will start there. */
    public void begin(Connection connection, Checkpoint start) throws SQLException {
        new Restores(tables).seal(connection);
        tables.sql(
                        "INSERT IGNORE INTO @.meta (id, format, identity, epoch, pruned_to, token, head, place, marker, created) VALUES (1, ?, ?, ?, 0, 0, 0, ?, ?, ?)",
                        Migrator.FORMAT,
                        UUID.randomUUID().toString(),
                        newEpoch(),
                        start.position().text(),
                        start.marker(),
                        Restores.SEALED)
                .update(connection);
    }

    static long newEpoch() {
        return new SecureRandom().nextLong(1, Long.MAX_VALUE);
    }

    /** The connection's account, as GRANT takes it. */
    static String account(Connection connection) throws SQLException {
        return account(Fragment.of("SELECT current_user()")
                .query(connection, row -> row.getString(1))
                .get(0));
    }

    /** From what {@code current_user()} gives. */
    public static String account(String userAtHost) {
        int at = userAtHost.lastIndexOf('@');
        return MysqlSyntax.quote(userAtHost.substring(0, at)) + "@" + MysqlSyntax.quote(userAtHost.substring(at + 1));
    }
}
