package dev.observer.internal.mysql.session;

import dev.observer.internal.mysql.catalog.PartitionRemoval;
import dev.observer.internal.mysql.catalog.Tokens;
import dev.observer.internal.mysql.driver.MysqlConnector;
import dev.observer.internal.mysql.driver.MysqlSyntax;
import dev.observer.internal.sql.SqlStatement;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Tells the relay that the partitions which the application is about to remove are empty. The binary log does not say so. */
final class PartitionProbe {

    private static final Log LOG = LogFactory.getLog(PartitionProbe.class);
    private static final int TIMEOUT_SECONDS = 2;

    private final Connection connection;
    private final MysqlContextSender context;

    PartitionProbe(Connection connection, MysqlContextSender context) {
        this.connection = connection;
        this.context = context;
    }

    /** It commits, as the statement itself is about to. Only a failure of that is the application's; after any other the statement is a gap. */
    void before(SqlStatement statement) throws SQLException {
        if (!statement.verb().equals("alter") || !statement.mentions("partition")) {
            return;
        }
        PartitionRemoval removal = PartitionRemoval.of(
                Tokens.of(statement.text(), MysqlSyntax.SYNTAX),
                Objects.requireNonNullElse(connection.getCatalog(), ""));
        String id = UUID.randomUUID().toString();
        // The write comes first, since it is refused in a read-only transaction, which must not end.
        if (removal == null || !announce(removal.probe(id, false))) {
            return;
        }
        commit();
        try {
            if (isEmpty(removal)) {
                context.send(removal.probe(id, true));
            }
        } catch (SQLException failure) {
            LOG.debug("Could not tell whether the partitions are empty.", failure);
        }
        commit();
    }

    private boolean announce(PartitionRemoval.Probe probe) throws SQLException {
        try {
            context.send(probe);
            return true;
        } catch (SQLException failure) {
            if (MysqlContextSender.endsTransaction(failure)) {
                throw failure;
            }
            LOG.debug("Could not announce a look at the partitions.", failure);
            return false;
        }
    }

    // A locking read, since under READ UNCOMMITTED a plain one misses rows whose delete may yet be rolled back.
    private boolean isEmpty(PartitionRemoval removal) throws SQLException {
        String query = "SELECT 1 FROM " + MysqlSyntax.quote(removal.table())
                + removal.partitions().stream()
                        .map(MysqlSyntax::quote)
                        .collect(Collectors.joining(", ", " PARTITION (", ")"))
                + " LIMIT 1 LOCK IN SHARE MODE";
        try (Statement statement = connection.createStatement()) {
            statement.setQueryTimeout(TIMEOUT_SECONDS);
            try (ResultSet rows = statement.executeQuery(query)) {
                return !rows.next();
            }
        }
    }

    private void commit() throws SQLException {
        MysqlConnector.execute(connection, "COMMIT AND NO CHAIN NO RELEASE");
    }
}
