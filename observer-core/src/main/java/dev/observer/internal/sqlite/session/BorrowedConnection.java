package dev.observer.internal.sqlite.session;

import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.sql.SqlStatement;
import dev.observer.internal.sqlite.catalog.Attachment;
import dev.observer.internal.sqlite.catalog.ConnectionCatalog;
import dev.observer.internal.sqlite.catalog.PlainQueries;
import dev.observer.internal.sqlite.catalog.SqliteCatalog;
import dev.observer.internal.sqlite.change.CaptureRules;
import dev.observer.internal.sqlite.change.Rules;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.driver.RecursiveTriggers;
import dev.observer.internal.sqlite.trigger.TriggerInstaller;
import dev.observer.internal.support.Deadline;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Keeps track of who has borrowed one connection, and does our own work on it between the application's transactions. */
public final class BorrowedConnection {
    private static final Log LOG = LogFactory.getLog(BorrowedConnection.class);

    private final RawConnection sql;
    private final CaptureRules captureRules;
    private final ConnectionCatalog databases;
    private final RecursiveTriggers recursion;
    private final CommitTracker commits;
    private final CallGuard guard;
    private final SchemaWatcher watcher;
    private final TriggerInstaller installer;
    private final CommitPath commitPath;
    private final Activity activity;
    private final Duration schemaCheckInterval;
    private final AtomicInteger borrowers = new AtomicInteger();
    private volatile @Nullable Thread borrower;
    private volatile boolean retired;
    private boolean uninstalled;
    private boolean databasesRead;

    /** The triggers are still to be built, and the connection has run nothing but {@link PlainQueries}. */
    private volatile boolean waiting;

    private @Nullable String path;
    private Deadline nextLookForLog = Deadline.after(Duration.ZERO);
    private @Nullable Rules readiedUnder;
    private @Nullable SqliteCatalog readiedFor;

    BorrowedConnection(
            RawConnection sql,
            CaptureRules captureRules,
            ConnectionCatalog databases,
            RecursiveTriggers recursion,
            CommitTracker commits,
            Activity activity,
            CallGuard guard,
            SchemaWatcher watcher,
            TriggerInstaller installer,
            Duration schemaCheckInterval) {
        this.sql = sql;
        this.captureRules = captureRules;
        this.databases = databases;
        this.recursion = recursion;
        this.commits = commits;
        this.activity = activity;
        this.guard = guard;
        this.watcher = watcher;
        this.installer = installer;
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
        return borrowers.get() == 0 && commits.transaction().isEmpty();
    }

    boolean isHeldByThisThread() {
        return Thread.currentThread().equals(borrower);
    }

    /**
     * Builds the triggers now if they seem to need it, since doing so at the first write can abort a running query.
     *
     * @param pooled whether it comes from a pool. One that does not may be closed after a query, so its triggers wait
     */
    @SuppressWarnings("ReferenceEquality")
    public void borrowed(boolean pooled) {
        boolean alone = borrowers.incrementAndGet() == 1;
        borrower = Thread.currentThread();
        if (retired) {
            listenAgain();
        }
        Rules rules = captureRules.rules();
        build(() -> {
            if (rules.selection().isEmpty()) {
                lookForLog(alone);
            } else if (!pooled && canWait()) {
                waiting = true;
            } else if (rules != readiedUnder || mainCatalog() != readiedFor) {
                look(alone, true);
            }
            return true;
        });
        readiedUnder = rules;
        readiedFor = mainCatalog();
    }

    private boolean canWait() throws SQLException {
        readDatabases();
        return !installer.wasEverInstalled()
                && databases.hasOnlyMain()
                && mainCatalog() != null
                && sql.connection().getAutoCommit();
    }

    /** Builds the triggers if they have waited, and cannot wait for this statement too. */
    void readyFor(SqlStatement statement) {
        SqliteCatalog schema = waiting ? mainCatalog() : null;
        if (schema == null || !PlainQueries.isPlain(statement, schema)) {
            ready();
        }
    }

    /** Builds the triggers if they have waited. */
    void ready() {
        if (waiting) {
            waiting = false;
            build(() -> guard.call(() -> {
                watcher.install();
                return true;
            }));
        }
    }

    /** Tells listeners now, rather than at the next schema check, of the rowids that may have changed. */
    void vacuumed() {
        try {
            look(false, false);
        } catch (SQLException failure) {
            LOG.debug("Could not read the schema after a VACUUM. The next check will.", failure);
        }
    }

    private void build(SqlCall<Boolean> work) {
        try {
            activity.during(null, Access.NONE, work);
        } catch (SQLException failure) {
            LOG.debug("Could not build the triggers yet. The first write will.", failure);
        }
    }

    void returned() {
        borrower = null;
        if (borrowers.decrementAndGet() == 0) {
            activity.released();
            if (retired) {
                uninstallIfIdle();
            }
        }
    }

    /** The observer has closed. From now on the connection has our triggers only while it is borrowed through the wrapper. */
    void retire() {
        retired = true;
        uninstallIfIdle();
    }

    private synchronized void uninstallIfIdle() {
        if (uninstalled || borrowers.get() > 0 || isClosed()) {
            return;
        }
        // Stepping out of a transaction would commit it.
        boolean writing = commits.hasUnseenWrites() || !commits.transaction().isEmpty();
        SqlCall<Boolean> uninstall = () -> {
            installer.uninstall();
            return true;
        };
        try {
            guard.call(() -> writing ? uninstall.call() : sql.outsideTransaction(uninstall));
        } catch (SQLException failure) {
            if (!isClosed()) {
                LOG.warn("Could not remove Observer's TEMP objects from a connection. They go when it is closed: "
                        + failure.getMessage());
            }
        }
        sql.connection().removeCommitListener(commits);
        readiedUnder = null;
        uninstalled = true;
    }

    private synchronized void listenAgain() {
        if (uninstalled) {
            sql.connection().addCommitListener(commits);
            uninstalled = false;
        }
    }

    // With nothing to observe there is no schema check, yet another process may come to need this one's writes.
    private void lookForLog(boolean alone) throws SQLException {
        if (alone
                && !commitPath.isDurable()
                && nextLookForLog.hasPassed()
                && commits.transaction().isEmpty()) {
            nextLookForLog = Deadline.after(schemaCheckInterval);
            if (betweenTransactions(same -> commitPath.findsLog())) {
                look(true, false);
            }
        }
    }

    /** Runs work of our own on a connection that the application is not using. */
    public <T> T betweenTransactions(SqlFunction<RawConnection, T> work) throws SQLException {
        return guard.call(() -> sql.outsideTransaction(() -> work.apply(sql)));
    }

    public <T> T inSnapshot(SchemaWatcher.Reading<T> work) throws SQLException {
        return betweenTransactions(same -> {
            readDatabases();
            return watcher.inSnapshot(work);
        });
    }

    /** Looks at the schema, and returns it. */
    public Map<Attachment, SqliteCatalog> look(boolean justBorrowed, boolean install) throws SQLException {
        return guard.call(() -> {
            readDatabases();
            // A BEGIN while a write's results are being read would keep that write from committing.
            if (!guard.hasOpenWrites()) {
                watcher.look(
                        justBorrowed
                                && borrowers.get() <= (install ? 1 : 0)
                                && commits.transaction().isEmpty(),
                        install);
            }
            return watcher.catalogs();
        });
    }

    /** Finds out what the connection has besides its main database, unless that is known. */
    void readDatabases() throws SQLException {
        if (!databasesRead) {
            databases.readDatabases();
            recursion.readTheirs();
            databasesRead = true;
        }
    }

    boolean hasReadDatabases() {
        return databasesRead;
    }

    void forgetDatabases() {
        databasesRead = false;
    }

    private @Nullable SqliteCatalog mainCatalog() {
        return databasesRead ? databases.main().file().published() : null;
    }
}
