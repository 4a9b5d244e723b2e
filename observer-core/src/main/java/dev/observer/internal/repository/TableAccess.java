package dev.observer.internal.repository;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.config.Timestamps;
import dev.observer.internal.dialect.TableDialect;
import dev.observer.internal.dialect.TableInfo;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.schema.SchemaClock;
import dev.observer.internal.selection.Suggestions;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.support.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.jdbc.core.ConnectionCallback;

/**
 * Runs work on one table with what is known of it, and copes when that is outdated.
 *
 * <p>DDL that we see moves the schema clock, which ends what is known. Another client's shows only when a statement
 * fails. Then the catalog is asked, never the error's text, and the work is repeated if a stamp's column has gone.
 */
final class TableAccess {

    private static final Log LOG = LogFactory.getLog(TableAccess.class);

    private final JdbcStampingRepositories.Environs environs;
    private final TablePattern name;

    /** The configured stamps that the table has had. One that is dropped later was no typo, and must not fail writes. */
    private final Set<String> found = ConcurrentHashMap.newKeySet();

    private volatile @Nullable Known known;

    /** Checks its arguments against the table and writes its SQL, but runs nothing until it is called again. */
    public interface Work<T> {
        SqlFunction<Connection, T> plan(Statements table);
    }

    /** What kind of work it is. */
    enum Use {
        READ,
        DELETE,
        STAMP
    }

    /** A look-up's result. Its stamp columns are only presumed until a write with them has succeeded. */
    private record Known(
            Statements table, @Nullable String absentStamp, long time, Deadline recheck, AtomicBoolean confirmed) {}

    TableAccess(JdbcStampingRepositories.Environs environs, TablePattern name) {
        this.environs = environs;
        this.name = name;
    }

    <T> T run(Use use, Work<T> work) {
        return requireNonNull(
                environs.jdbc().execute((ConnectionCallback<T>) connection -> run(connection, use, work)));
    }

    private <T> T run(Connection connection, Use use, Work<T> work) throws SQLException {
        Known earlier = known;
        if (earlier == null || !isCurrent(earlier, use)) {
            return runAfterLookUp(connection, use, work);
        }
        SqlFunction<Connection, T> planned;
        try {
            planned = work.plan(earlier.table());
        } catch (UnknownColumnException perhapsNew) {
            return runAfterLookUp(connection, use, work);
        }
        // On PostgreSQL a failed statement ends the caller's transaction, unless there is a savepoint to go back to.
        boolean presumed = use == Use.STAMP
                && earlier.table().hasStamps()
                && !earlier.confirmed().get();
        return attempt(connection, use, work, earlier, planned, presumed && !connection.getAutoCommit());
    }

    private <T> T runAfterLookUp(Connection connection, Use use, Work<T> work) throws SQLException {
        Known fresh = lookUp(connection, use);
        String absent = fresh.absentStamp();
        if (use == Use.STAMP && absent != null) {
            throw new InvalidDataAccessApiUsageException("observer.timestamps.tables names the column \"" + absent
                    + "\" for \"" + name + "\", which has none such."
                    + Suggestions.didYouMean(absent, fresh.table().info().columnNames())
                    + " Correct the name, add the column, or set the name to \"\".");
        }
        return attempt(connection, use, work, fresh, work.plan(fresh.table()), false);
    }

    private <T> T attempt(
            Connection connection,
            Use use,
            Work<T> work,
            Known used,
            SqlFunction<Connection, T> planned,
            boolean fenced)
            throws SQLException {
        Savepoint fence = fenced ? connection.setSavepoint() : null;
        T result;
        try {
            result = planned.apply(connection);
        } catch (SQLException failure) {
            Known now = afterFailure(connection, use, fence, failure);
            if (now == null
                    || !(use == Use.READ
                            ? !now.table().info().equals(used.table().info())
                            : used.table().hasStampMissingFrom(now.table()))) {
                throw failure;
            }
            return confirmed(use, now, work.plan(now.table()).apply(connection));
        }
        if (fence != null) {
            connection.releaseSavepoint(fence);
        }
        return confirmed(use, used, result);
    }

    private static <T> T confirmed(Use use, Known used, T result) {
        if (use == Use.STAMP) {
            used.confirmed().set(true);
        }
        return result;
    }

    /** What the catalog says now, or null if it cannot be asked. In that case the next work asks it first. */
    private @Nullable Known afterFailure(
            Connection connection, Use use, @Nullable Savepoint fence, SQLException failure) {
        known = null;
        try {
            if (fence != null) {
                connection.rollback(fence);
                connection.releaseSavepoint(fence);
            }
            return lookUp(connection, Use.READ);
        } catch (SQLException | DataAccessException unanswered) {
            LOG.debug("Could not ask the catalog after a failed " + use + " on " + name + " (SQLSTATE "
                    + failure.getSQLState() + ").");
            return null;
        }
    }

    private boolean isCurrent(Known earlier, Use use) {
        if (use == Use.STAMP && earlier.absentStamp() != null) {
            return false;
        }
        return earlier.time() != SchemaClock.IN_FLUX
                && earlier.time() == environs.schemaClock().now()
                && (use != Use.STAMP
                        || earlier.table().stampsUpdates()
                        || !earlier.recheck().hasPassed());
    }

    private Known lookUp(Connection connection, Use use) throws SQLException {
        known = null;
        long time = environs.schemaClock().now();
        TableDialect dialect = environs.dialect().apply(connection);
        TableInfo info = dialect.describe(connection, name, use != Use.READ).orElse(null);
        if (info == null) {
            // The database says best why: it may be missing, or in a schema that is closed to us.
            Fragment.of("SELECT * FROM ", dialect.quote(name, null), " WHERE 1 = 0")
                    .query(connection, row -> true);
            throw new InvalidDataAccessApiUsageException(
                    "The catalog does not list \"" + name + "\". Use the repository on an ordinary table.");
        }
        Timestamps timestamps = environs.settings().timestamps();
        Timestamps.Columns columns = timestamps.of(info.name(), info.naming());
        Statements table = new Statements(dialect, dialect.quote(name, info), info, columns, environs.clock());
        List<String> named = timestamps.namedFor(info.name(), info.naming());
        named.stream().filter(column -> info.column(column).isPresent()).forEach(found::add);
        String absent = named.stream()
                .filter(column -> !found.contains(column))
                .findFirst()
                .orElse(null);
        Known fresh = new Known(
                table, absent, time, Deadline.after(environs.settings().schemaCheckInterval()), new AtomicBoolean());
        known = fresh;
        return fresh;
    }
}
