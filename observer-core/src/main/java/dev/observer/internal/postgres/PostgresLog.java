package dev.observer.internal.postgres;

import dev.observer.internal.capture.CaptureContext;
import dev.observer.internal.concurrent.Progress;
import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.config.Selection;
import dev.observer.internal.delivery.Place;
import dev.observer.internal.durable.ConsumerRecord;
import dev.observer.internal.durable.ConsumerStore;
import dev.observer.internal.durable.DurableLog;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.log.ChangeLog;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.MessageTable;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.SqlText;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's log for durable consumers. An instance holds a consumer by a lease, which it renews. */
final class PostgresLog implements DurableLog {

    private static final String BRIEFLY = "SET LOCAL lock_timeout = 500; ";
    private static final String LEASE = """
            INSERT INTO @schema@.lease AS l VALUES (?, ?, clock_timestamp() + interval '6 seconds')
            ON CONFLICT (name) DO UPDATE SET owner = excluded.owner, until = excluded.until
            WHERE l.owner = excluded.owner OR l.until < clock_timestamp() RETURNING name""";

    private final CaptureContext context;
    private final Link link;
    private final PostgresChangeLog changes;
    private final Timeline timeline;
    private final Place origin;
    private final Progress news;
    private final SqlFunction<Queries, ?> checkSchema;
    private final ConsumerStore store;
    private final String instance;

    /** A new consumer starts at {@code origin}: where this instance found the log. */
    PostgresLog(
            CaptureContext context,
            Link link,
            PostgresChangeLog changes,
            Timeline timeline,
            Place origin,
            Progress news,
            SqlFunction<Queries, ?> checkSchema) {
        this.context = context;
        this.link = link;
        this.changes = changes;
        this.timeline = timeline;
        this.instance = timeline.instance();
        this.origin = origin;
        this.news = news;
        this.checkSchema = checkSchema;
        this.store = new ConsumerStore(
                SqlText.quote(context.settings().prefix(), "meta"),
                SqlText.quote(context.settings().prefix(), "consumer"),
                SqlText.quote(context.settings().prefix(), "dead_letter"));
    }

    @Override
    public ChangeLog changes() {
        return changes;
    }

    @Override
    public ConsumerStore store() {
        return store;
    }

    @Override
    public String name(MessageTable table) {
        return SqlText.quote(
                context.settings().prefix(), table.name(context.settings().prefix()));
    }

    @Override
    public boolean exists() {
        return true;
    }

    @Override
    public String identity() throws SQLException {
        return link.call(queries -> queries.one("SELECT identity FROM @schema@.meta", row -> row.getString(1)));
    }

    @Override
    public Place head() throws SQLException {
        return changes.bounds(0).end();
    }

    @Override
    public String witness(long transaction) throws SQLException {
        return changes.bounds(transaction).fingerprint();
    }

    @Override
    public Progress news() {
        return news;
    }

    @Override
    public void register(ConsumerSpec consumer, Registrar work) throws SQLException {
        link.call(queries -> register(queries, consumer, work));
    }

    boolean register(Queries queries, ConsumerSpec consumer, Registrar work) throws SQLException {
        List<Claim> claims = Claim.of(
                consumer.within(context.selection().get()),
                changes.naming(),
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
    public void remove(String name) throws SQLException {
        link.call(queries -> queries.inTransaction(connection -> {
            queries.query(
                    "SELECT @schema@.drop_consumer_claims(?); DELETE FROM @schema@.lease WHERE name = ?",
                    row -> true,
                    name,
                    name);
            return store.remove(connection, name);
        }));
    }

    @Override
    public boolean hold(String name) throws SQLException {
        // Who held a lease at a failover says whether commits were lost. That must be noted before the lease moves.
        link.call(timeline::check);
        return link.call(queries -> !queries.write(
                        BRIEFLY + "SET LOCAL synchronous_commit = off; " + LEASE, row -> true, name, instance)
                .isEmpty());
    }

    @Override
    public @Nullable ConsumerRecord adopt(String name) throws SQLException {
        return link.call(queries -> queries.inTransaction(connection -> {
                    boolean held = !queries.query(BRIEFLY + LEASE, row -> true, name, instance)
                                    .isEmpty()
                            && store.stepIn(connection, name, "");
                    return Optional.ofNullable(held ? store.find(connection, name) : null);
                }))
                .orElse(null);
    }

    @Override
    public void release(String name) throws SQLException {
        link.call(queries ->
                queries.write("DELETE FROM @schema@.lease WHERE name = ? AND owner = ?", row -> true, name, instance));
    }

    @Override
    public <T> T read(SqlFunction<Connection, T> work) throws SQLException {
        return link.call(queries -> work.apply(queries.connection()));
    }

    @Override
    public <T> T write(SqlFunction<Connection, T> work) throws SQLException {
        return link.call(queries -> queries.inTransaction(work));
    }

    @Override
    public void writeSoon(String key, SqlFunction<Connection, ?> work) throws SQLException {
        write(work);
    }

    /** The cursor's row is locked only at the end, so that a hung instance does not keep its successor out. */
    @Override
    public void enter(Connection connection) {}

    @Override
    public List<Layout> tables(Selection selection) throws SQLException {
        return link.call(queries -> new PostgresSnapshot(queries, selection, changes.naming()).layouts());
    }

    @Override
    public Bookmark snapshot(List<TableName> tables, Selection selection, BiConsumer<Layout, @Nullable Object[]> rows)
            throws SQLException {
        link.call(checkSchema);
        Place before = head();
        return new Bookmark(
                before,
                DataSources.withConnection(
                        context.target(),
                        connection -> Queries.on(
                                connection,
                                context.settings().prefix(),
                                queries -> new PostgresSnapshot(queries, selection, changes.naming())
                                        .read(tables, rows))));
    }
}
