package dev.observer.internal.server;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.dialect.Capture;
import dev.observer.internal.dialect.CaptureContext;
import dev.observer.internal.dialect.CaptureStatus;
import dev.observer.internal.dialect.Route;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.jdbc.Session;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.log.History;
import dev.observer.internal.log.LogHistory;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.selection.Inventory;
import dev.observer.internal.state.Storage;
import dev.observer.internal.support.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Installs a {@link ServerBackend} when a DataSource first has something to observe, and runs it and its reader. A subclass
 * supplies what must work before that: the sessions of the application's connections, and the installation itself.
 */
public abstract class ServerCapture<B extends ServerBackend> implements Capture {

    protected final CaptureContext context;

    private final String means;
    private final ReentrantLock lock = new ReentrantLock();
    private volatile @Nullable B backend;

    /** {@code means} is as in {@link CaptureStatus}. */
    protected ServerCapture(CaptureContext context, String means) {
        this.context = context;
        this.means = means;
    }

    /** Whether any instance has made Observer's tables in this connection's database. */
    protected abstract boolean hasOwnTables(Connection connection) throws SQLException;

    /** Calls {@link #installOnce}, given a connection that the application is about to get. */
    protected abstract B install(Connection connection) throws SQLException;

    /** Calls {@link #installOnce}, borrowing a connection for as long as it needs one. */
    protected abstract B install() throws SQLException;

    /** The session of an application's connection, also while nothing is installed. */
    protected abstract Session newSession(Connection connection) throws SQLException;

    /** The work must not borrow from the pool, whose last connection may be held by a thread that waits here. */
    protected final B installOnce(SqlCall<B> work) throws SQLException {
        lock.lock();
        try {
            B known = backend;
            if (known == null) {
                known = work.call();
                backend = known;
                context.registered().accept(known.storage());
            }
            return known;
        } finally {
            lock.unlock();
        }
    }

    /** Installs it if need be. */
    protected final B backend() throws SQLException {
        B known = backend;
        return known != null ? known : install();
    }

    protected final @Nullable B backendIfInstalled() {
        return backend;
    }

    @Override
    public final Naming naming() {
        return requireNonNull(backend).naming();
    }

    @Override
    public final Session open(Connection connection) throws SQLException {
        // A connection that only reads may lead to a replica.
        if (backend == null && !context.selection().get().isEmpty() && !connection.isReadOnly()) {
            install(connection);
        }
        return newSession(connection);
    }

    @Override
    public final Route routeOf(Connection connection) throws SQLException {
        B known = backend;
        return known == null ? Route.OBSERVED : known.routeOf(connection);
    }

    @Override
    public final void selectionChanged() throws SQLException {
        if (backend != null || !context.selection().get().isEmpty()) {
            backend().claim();
        }
    }

    @Override
    public final Inventory inventory() throws SQLException {
        return backend().inventory();
    }

    @Override
    public final Optional<Storage> storage() throws SQLException {
        return backend != null || DataSources.withConnection(context.target(), this::hasOwnTables)
                ? Optional.of(backend().storage())
                : Optional.empty();
    }

    @Override
    public final List<Layout> layouts() throws SQLException {
        return backend().storage().snapshots().layouts(context.selection().get());
    }

    @Override
    public final History history() throws SQLException {
        return new LogHistory(
                backend().storage().log(), context.settings().delivery().maxBatchSize());
    }

    @Override
    public final CaptureStatus status() {
        B known = backend;
        if (known == null) {
            return new CaptureStatus(means, null, null);
        }
        String problem = known.reader().isFailing() ? "the log cannot be read" : known.problem();
        return new CaptureStatus(means, problem, known.relayStatus());
    }

    @Override
    public final void start() throws SQLException {
        B known = backend();
        known.start();
        known.reader().start(context.workers());
    }

    @Override
    public final boolean flush(Deadline deadline) {
        B known = backend;
        return known == null || known.flush(deadline);
    }

    @Override
    public final void stop() {
        B known = backend;
        if (known != null) {
            known.stop();
            known.reader().stop();
        }
    }

    @Override
    public final void close() {
        stop();
    }
}
