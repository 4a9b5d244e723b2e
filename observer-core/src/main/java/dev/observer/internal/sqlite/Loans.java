package dev.observer.internal.sqlite;

import dev.observer.internal.concurrent.Deadline;
import dev.observer.internal.jdbc.SqlFunction;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Keeps track of who has borrowed one connection, and does our own work on it between the application's transactions. */
final class Loans {
    private static final Log LOG = LogFactory.getLog(Loans.class);

    private final Parts parts;
    private final Guard guard;
    private final Lookout lookout;
    private final Presence presence;
    private final Journal journal;
    private final AtomicInteger loans = new AtomicInteger();
    private volatile @Nullable Thread borrower;
    private boolean surveyed;
    private @Nullable String path;
    private Deadline nextLookForLog = Deadline.after(Duration.ZERO);
    private @Nullable Rules readiedUnder;
    private @Nullable Catalog readiedFor;

    Loans(Parts parts, Guard guard, Lookout lookout, Presence presence) {
        this.parts = parts;
        this.guard = guard;
        this.lookout = lookout;
        this.presence = presence;
        this.journal = parts.shared().journal();
    }

    /** That of its main database, or empty for one in memory. */
    String path() throws SQLException {
        if (path == null) {
            path = parts.sql().query("PRAGMA database_list").get(0).text(2);
        }
        return path;
    }

    boolean isClosed() {
        return parts.sql().db().isClosed();
    }

    /** Whether the application neither holds the connection nor has left writes on it. */
    boolean isIdle() {
        return loans.get() == 0 && parts.commits().transaction().isEmpty();
    }

    boolean isHeldByThisThread() {
        return Thread.currentThread().equals(borrower);
    }

    /** Builds the triggers now if they seem to need it, since doing so at the first write can abort a running query. */
    @SuppressWarnings("ReferenceEquality")
    void borrowed() {
        boolean alone = loans.incrementAndGet() == 1;
        borrower = Thread.currentThread();
        Rules rules = parts.shared().rules();
        try {
            presence.during(null, () -> {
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
            presence.released();
        }
    }

    // With nothing to observe there is no schema check, yet another process may come to need this one's writes.
    private void lookForLog(boolean alone) throws SQLException {
        if (alone
                && !journal.isOn()
                && nextLookForLog.hasPassed()
                && parts.commits().transaction().isEmpty()) {
            nextLookForLog = Deadline.after(parts.shared().schemaCheckInterval());
            if (aside(sql -> journal.tables().metaIfAny(sql) != null)) {
                look(true, false);
            }
        }
    }

    /** Runs work of our own on a connection that the application is not using. */
    <T> T aside(SqlFunction<Native, T> work) throws SQLException {
        return guard.call(() -> parts.sql().outsideTransaction(() -> work.apply(parts.sql())));
    }

    <T> T inSnapshot(Lookout.Reading<T> work) throws SQLException {
        return aside(sql -> {
            survey();
            return lookout.inSnapshot(work);
        });
    }

    /** Looks at the schema, and returns it. */
    Map<Attachment, Catalog> look(boolean justBorrowed, boolean install) throws SQLException {
        return guard.call(() -> {
            survey();
            lookout.look(justBorrowed && loans.get() <= (install ? 1 : 0), install);
            return lookout.catalogs();
        });
    }

    List<String> hazards(Attachment attachment, Catalog catalog) throws SQLException {
        return guard.call(() ->
                Hazards.find(parts.sql(), attachment, catalog, parts.shared().rules()));
    }

    /** Finds out what the connection has besides its main database, unless that is known. */
    void survey() throws SQLException {
        if (!surveyed) {
            parts.surroundings().survey();
            parts.recursion().readTheirs();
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
        return surveyed ? parts.surroundings().attachments().get(0).file().published() : null;
    }
}
