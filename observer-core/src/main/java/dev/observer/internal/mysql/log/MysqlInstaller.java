package dev.observer.internal.mysql.log;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.mysql.driver.MysqlConnector;
import dev.observer.internal.mysql.driver.MysqlSyntax;
import dev.observer.internal.mysql.driver.Server;
import dev.observer.internal.sql.Splitter;
import dev.observer.internal.sql.SqlStatement;
import dev.observer.internal.support.ConfigurationException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.springframework.core.io.ClassPathResource;

/** Makes Observer's database. Several instances may do so at once. */
public final class MysqlInstaller {

    private static final int FORMAT = 1;
    private static final Set<Integer> DENIED = Set.of(1044, 1142);

    private final OwnTables tables;

    public MysqlInstaller(OwnTables tables) {
        this.tables = tables;
    }

    /** The row of {@code meta} is written last. */
    public boolean isInstalled(Connection connection) throws SQLException {
        List<Integer> formats = tables.sql(
                                "SELECT 1 FROM information_schema.tables WHERE table_schema = ? AND table_name = 'meta'",
                                tables.schema())
                        .query(connection, row -> true)
                        .isEmpty()
                ? List.of()
                : tables.sql("SELECT format FROM @.meta").query(connection, row -> row.getInt(1));
        if (!formats.isEmpty() && formats.get(0) > FORMAT) {
            throw new ConfigurationException(
                    "Database " + tables.schema() + " has format " + formats.get(0)
                            + ", and this release of Observer knows only " + FORMAT + ".",
                    "Upgrade Observer.");
        }
        return !formats.isEmpty();
    }

    public void createTables(Connection connection, Server server) throws SQLException {
        // In the older binary collations, keys that differ by spaces at the end are equal.
        String script = script().replace("@prefix@", tables.naming().system().prefix())
                .replace(
                        "@options@",
                        "ENGINE = InnoDB ROW_FORMAT = DYNAMIC COLLATE = "
                                + (server.isMariadb() ? "utf8mb4_nopad_bin" : "utf8mb4_0900_bin"));
        try {
            MysqlConnector.execute(connection, "CREATE DATABASE IF NOT EXISTS " + MysqlSyntax.quote(tables.schema()));
            for (SqlStatement statement : new Splitter(MysqlSyntax.SYNTAX).split(script)) {
                MysqlConnector.execute(connection, tables.sql(statement.text()).text());
            }
        } catch (SQLException failure) {
            if (!DENIED.contains(failure.getErrorCode())) {
                throw failure;
            }
            throw new ConfigurationException(
                    "Observer keeps its tables in database " + tables.schema()
                            + ", which the application's login may not make or change.",
                    "Have an administrator run:\n  GRANT ALL ON " + MysqlSyntax.quote(tables.schema()) + ".* TO "
                            + account(connection) + ";",
                    failure);
        }
    }

    /** Completes the installation, unless another instance has. The relay will start there. */
    public void begin(Connection connection, Checkpoint start) throws SQLException {
        tables.sql(
                        "INSERT IGNORE INTO @.meta (id, format, identity, epoch, pruned_to, token, head, place, marker, created) VALUES (1, ?, ?, ?, 0, 0, 0, ?, ?, ?)",
                        FORMAT,
                        UUID.randomUUID().toString(),
                        newEpoch(),
                        start.position().text(),
                        start.marker(),
                        new Restores(tables).created(connection))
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

    private static String script() {
        try {
            return new ClassPathResource("format-1.sql", MysqlInstaller.class).getContentAsString(StandardCharsets.UTF_8);
        } catch (IOException missing) {
            throw new UncheckedIOException(missing);
        }
    }
}
