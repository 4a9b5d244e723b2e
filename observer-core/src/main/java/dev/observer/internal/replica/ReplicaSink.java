package dev.observer.internal.replica;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.config.ReplicaSpec;
import dev.observer.internal.config.Settings;
import dev.observer.internal.delivery.Events;
import dev.observer.internal.dialect.ReplicaDialect;
import dev.observer.internal.dialect.ReplicaSourceDialect;
import dev.observer.internal.durable.RestartOrPause;
import dev.observer.internal.durable.Sink;
import dev.observer.internal.durable.SinkContext;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.jdbc.Cleanup;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.replica.connection.Source;
import dev.observer.internal.replica.connection.Target;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.state.StaleTables;
import dev.observer.internal.support.ConfigurationException;
import dev.observer.internal.support.Deadline;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** A replica as a durable consumer. */
public final class ReplicaSink implements Sink {
    private static final Log LOG = LogFactory.getLog(ReplicaSink.class);

    private final ReplicaSpec spec;
    private final WithheldColumns withheld;
    private final Settings settings;
    private final Events events;
    private final SqlFunction<Connection, ReplicaDialect> dialects;
    private final SqlFunction<Connection, ReplicaSourceDialect> sources;
    private final AtomicReference<ReplicaSession.@Nullable ResyncBackOff> futile = new AtomicReference<>();
    private @Nullable ReplicaSession push;
    private Deadline nextInspection = Deadline.after(Duration.ZERO);

    public ReplicaSink(
            ReplicaSpec spec,
            Settings settings,
            Events events,
            SqlFunction<Connection, ReplicaDialect> dialects,
            SqlFunction<Connection, ReplicaSourceDialect> sources) {
        this.sources = sources;
        this.spec = spec;
        this.withheld = new WithheldColumns(spec);
        this.settings = settings;
        this.events = events;
        this.dialects = dialects;
    }

    /** It needs whole rows, whatever listeners are shown. */
    @Override
    public Selection select(Selection listeners) {
        return new Selection(
                listeners.wanted(),
                listeners.excluded(),
                List.of(),
                Stream.concat(listeners.hidden().stream(), withheld.patterns().stream())
                        .toList());
    }

    @Override
    public void prepare(SinkContext session) throws SQLException, IOException {
        if (push != null && push.isTargetReplaced()) {
            LOG.info("Replica \"" + spec.name() + "\" resyncs, because the target's file was replaced.");
            reset();
            session.markStale(StaleTables.ALL);
        }
        ReplicaSession current = push;
        if (current != null
                && (current.isWithinTransaction()
                        || !(nextInspection.hasPassed() || session.stale().all()))) {
            return;
        }
        List<Layout> layouts = session.storage().snapshots().layouts(session.selection());
        if (layouts.isEmpty()) {
            throw RestartOrPause.pause("the source has none of the tables in " + spec.property("tables")
                    + ". Create them, or correct the names.");
        }

        if (current == null) {
            current = connect(session);
        }
        current.inspect(layouts, session);
        nextInspection = Deadline.after(settings.schemaCheckInterval());
    }

    private ReplicaSession connect(SinkContext session) throws SQLException {
        Target target = Target.connect(spec, dialects);
        try {
            push = new ReplicaSession(
                    spec,
                    new Source(
                            session.storage(),
                            events.naming().defaultSchema(),
                            events.rows().asStored(),
                            sources),
                    target,
                    settings,
                    withheld,
                    futile);
            return push;
        } catch (SQLException | RuntimeException failure) {
            Cleanup.after(failure, target::close);
            throw failure;
        }
    }

    @Override
    public void repair(SinkContext session) throws SQLException, IOException {
        StaleTables stale = session.stale();
        requireNonNull(push).resync(stale.all() ? Set.of() : stale.named(), null, session);
    }

    @Override
    public void accept(List<Chunk> chunks, SinkContext session) throws SQLException, IOException {
        ReplicaSession current = requireNonNull(push);
        for (Chunk chunk : chunks) {
            for (Entry entry : chunk.entries()) {
                String obstacle = ResyncScope.obstacle(entry);
                if (obstacle != null) {
                    current.resync(
                            new CannotApplyException(obstacle, entry.tables().toArray(TableName[]::new)), session);
                    return;
                }
            }
        }
        int whole = chunks.size();
        while (whole > 0 && !chunks.get(whole - 1).last()) {
            whole--;
        }
        if ((whole == 0 || current.apply(chunks.subList(0, whole), session)) && whole < chunks.size()) {
            current.apply(chunks.subList(whole, chunks.size()), session);
        }
    }

    @Override
    public String describe(Throwable failure) {
        if (failure instanceof SQLException refused) {
            return DataSources.describe(refused);
        }
        return failure instanceof CannotApplyException
                        || failure instanceof ConfigurationException
                        || failure instanceof UncheckedIOException
                ? String.valueOf(failure.getMessage())
                : failure.getClass().getName();
    }

    @Override
    public void reset() {
        if (push != null) {
            push.close();
            push = null;
        }
    }
}
