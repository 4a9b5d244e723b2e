package dev.observer.internal.sqlite.session;

import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.sqlite.catalog.Attachment;
import dev.observer.internal.sqlite.catalog.Catalog;
import dev.observer.internal.sqlite.catalog.ConnectionCatalog;
import dev.observer.internal.sqlite.change.CaptureRules;
import dev.observer.internal.sqlite.change.Rules;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.driver.RecursiveTriggers;
import dev.observer.internal.support.Deadline;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Keeps track of who has borrowed one connection, and does our own work on it between the application's transactions. */
public final class BorrowedConnection {
    private static final Log LOG = LogFactory.getLog(BorrowedConnection.class);

    private final RawConnection sql;
    private final CaptureRules shared;
    private final ConnectionCatalog surroundings;
    private final RecursiveTriggers recursion;
    private final CommitTracker commits;
    private final CallGuard guard;
    private final SchemaWatcher lookout;
    private final CommitPath commitPath;
    private final Duration schemaCheckInterval;
    private final AtomicInteger loans = new AtomicInteger();
    private volatile @Nullable Thread borrower;
    private boolean surveyed;
    private @Nullable String path;
    private Deadline nextLookForLog = Deadline.after(Duration.ZERO);
    private @Nullable Rules readiedUnder;
    private @Nullable Catalog readiedFor;

    BorrowedConnection(
            RawConnection sql,
            CaptureRules shared,
            ConnectionCatalog surroundings,
            RecursiveTriggers recursion,
            CommitTracker commits,
            CallGuard guard,
            SchemaWatcher lookout,
            Duration schemaCheckInterval) {
        this.sql = sql;
        this.shared = shared;
        this.surroundings = surroundings;
        this.recursion = recursion;
        this.commits = commits;
        this.guard = guard;
        this.lookout = lookout;
        this.commitPath = commits.path();
        this.schemaCheckInterval = schemaCheckInterval;
    }

    /** That of its main database, or empty for one in memory. */
    public String path() throws SQLException {
        if (path == null) {
            path = sql.query("PRAGMA database_list").get(0).text(2);
        }
        return path;
    }

    boolean isClosed() {
        return sql.db().isClosed();
    }

    /** Whether the application neither holds the connection nor has left writes on it. */
    boolean isIdle() {
        return loans.get() == 0 && commits.transaction().isEmpty();
    }

    boolean isHeldByThisThread() {
        return Thread.currentThread().equals(borrower);
    }

    /** Builds the triggers now if they seem to need it, since doing so at the first write can abort a running query. */
    @SuppressWarnings("ReferenceEquality")
    public void borrowed() {
        boolean alone = loans.incrementAndGet() == 1;
        borrower = Thread.currentThread();
        Rules rules = shared.rules();
        try {
            commitPath.during(null, () -> {
                if (rules.selection().isEmpty()) {
                    lookForLog(alone);
                } else if (rules != readiedUnder || mainCatalog() != readiedFor) {
                    look(alone, true);
                }
                return true;
            });
        } catch (SQLException failure) {
            LOG.debug("Could not build the triggers yet. The first write will.", failure);
        }
        readiedUnder = rules;
        readiedFor = mainCatalog();
    }

    void returned() {
        borrower = null;
        if (loans.decrementAndGet() == 0) {
            commitPath.released();
        }
    }

    // With nothing to observe there is no schema check, yet another process may come to need this one's writes.
    private void lookForLog(boolean alone) throws SQLException {
        if (alone
                && !commitPath.isDurable()
                && nextLookForLog.hasPassed()
                && commits.transaction().isEmpty()) {
            nextLookForLog = Deadline.after(schemaCheckInterval);
            if (aside(same -> commitPath.findsLog())) {
                look(true, false);
            }
        }
    }

    /** Runs work of our own on a connection that the application is not using. */
    public <T> T aside(SqlFunction<RawConnection, T> work) throws SQLException {
        return guard.call(() -> sql.outsideTransaction(() -> work.apply(sql)));
    }

    public <T> T inSnapshot(SchemaWatcher.Reading<T> work) throws SQLException {
        return aside(same -> {
            survey();
            return lookout.inSnapshot(work);
        });
    }

    /** Looks at the schema, and returns it. */
    public Map<Attachment, Catalog> look(boolean justBorrowed, boolean install) throws SQLException {
        return guard.call(() -> {
            survey();
            lookout.look(
                    justBorrowed
                            && loans.get() <= (install ? 1 : 0)
                            && commits.transaction().isEmpty(),
                    install);
            return lookout.catalogs();
        });
    }

    public List<String> hazards(Attachment attachment, Catalog catalog) throws SQLException {
        return guard.call(() -> lookout.hazards(attachment, catalog));
    }

    /** Finds out what the connection has besides its main database, unless that is known. */
    void survey() throws SQLException {
        if (!surveyed) {
            surroundings.survey();
            recursion.readTheirs();
            surveyed = true;
        }
    }

    boolean isSurveyed() {
        return surveyed;
    }

    void forgetSurvey() {
        surveyed = false;
    }

    private @Nullable Catalog mainCatalog() {
        return surveyed ? surroundings.main().file().published() : null;
    }
}
