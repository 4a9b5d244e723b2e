package dev.observer.internal.postgres.log;

import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.dialect.CaptureContext;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.postgres.driver.PostgresConnection;
import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.postgres.install.Claim;
import dev.observer.internal.schema.MessageTable;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.state.InboxStore;
import dev.observer.internal.state.StateAccess;
import dev.observer.internal.support.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** Observer's own tables in its schema. */
public final class PostgresStateStore implements StateAccess {

    /** All consumers share the connection, so one that meets a lock steps aside and tries again. */
    private static final Duration TURN = Duration.ofMillis(50);

    private static final Duration TIMEOUT = Duration.ofSeconds(2);

    private final CaptureContext context;
    private final PostgresConnection dedicated;
    private final Supplier<Naming> naming;
    private final LogPosition origin;

    /** A new consumer starts at {@code origin}: where this instance found the log. */
    public PostgresStateStore(
            CaptureContext context, PostgresConnection dedicated, Supplier<Naming> naming, LogPosition origin) {
        this.context = context;
        this.dedicated = dedicated;
        this.naming = naming;
        this.origin = origin;
    }

    @Override
    public String table(String name) {
        return SqlText.quote(context.settings().prefix(), name);
    }

    @Override
    public InboxStore inbox() {
        return new PostgresInboxStore();
    }

    @Override
    public String table(MessageTable table) {
        return SqlText.quote(
                context.settings().prefix(), table.name(context.settings().prefix()));
    }

    @Override
    public void register(ConsumerSpec consumer, Registrar work) throws SQLException {
        dedicated.call(queries -> register(queries, consumer, work));
    }

    public boolean register(Queries queries, ConsumerSpec consumer, Registrar work) throws SQLException {
        Selection own = consumer.within(context.selection().get());
        // A replica copies whole rows, also of a table whose events have only the key.
        List<Claim> claims = Claim.of(
                consumer.kind() == ConsumerSpec.Kind.REPLICA
                        ? new Selection(own.wanted(), own.excluded(), List.of(), own.hidden())
                        : own,
                naming.get(),
                context.settings().log().retention());
        return queries.inTransaction(connection -> {
            queries.query("SELECT @schema@.drop_consumer_claims(?)", row -> true, consumer.name());
            for (Claim claim : claims) {
                claim.keepFor(consumer.name(), queries);
            }
            return work.store(connection, origin);
        });
    }

    @Override
    public void unregister(String name, SqlFunction<Connection, Boolean> work) throws SQLException {
        dedicated.call(queries -> queries.inTransaction(connection -> {
            queries.query(
                    "SELECT @schema@.drop_consumer_claims(?); DELETE FROM @schema@.lease WHERE name = ?",
                    row -> true,
                    name,
                    name);
            return work.apply(connection);
        }));
    }

    @Override
    public <T> T read(SqlFunction<Connection, T> work) throws SQLException {
        return write(work);
    }

    @Override
    public <T> T write(SqlFunction<Connection, T> work) throws SQLException {
        Deadline deadline = Deadline.after(TIMEOUT);
        while (true) {
            try {
                return dedicated.call(queries -> queries.inTransaction(TURN, work));
            } catch (SQLException failure) {
                if (!Queries.isState(failure, "55P03") || deadline.hasPassed()) {
                    throw failure;
                }
                LockSupport.parkNanos(TURN.toNanos());
            }
        }
    }

    @Override
    public void writeLater(String key, SqlFunction<Connection, ?> work) throws SQLException {
        write(work);
    }
}
