package dev.observer.internal.sqlite;

import dev.observer.internal.concurrent.Deadline;
import dev.observer.internal.jdbc.Plan;
import dev.observer.internal.jdbc.Session;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.sql.Splitter;
import dev.observer.internal.sql.SqlStatement;
import dev.observer.internal.sql.SqlText;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * One physical connection, across all its loans from the pool.
 *
 * <p>A write goes like this. {@link Preparation} takes the write lock, in a transaction of our own if none is open,
 * and checks that the triggers fit the schema. The application's statement runs, and the triggers write to the
 * {@link TempLog}, which SQLite rolls back whenever it rolls back anything. At the commit {@link Commits} takes a
 * ticket, and when the call returns it reads the log and hands it to the {@link Publisher}.
 */
final class SqliteSession implements Session {

    private static final Log LOG = LogFactory.getLog(SqliteSession.class);
    private static final Splitter SPLITTER = new Splitter(SqliteDialect.SYNTAX);
    private static final SqlStatement NOTHING = new SqlStatement("", SqliteDialect.SYNTAX);

    private final Parts parts;
    private final Preparation preparation;
    private final Lookout lookout;
    private final Journal journal;
    private final Seal seal;
    private final Presence presence;
    private final ReentrantLock guard = new ReentrantLock();
    /** Writes with RETURNING whose results may not have been read to the end. */
    private final Set<Statement> openWrites = ConcurrentHashMap.newKeySet();

    private final AtomicInteger loans = new AtomicInteger();
    private volatile @Nullable Thread borrower;
    private boolean surveyed;
    private @Nullable String path;
    private Deadline nextLookForLog;
    private @Nullable Rules readiedUnder;
    private @Nullable Catalog readiedFor;

    SqliteSession(Parts parts) {
        this.parts = parts;
        this.preparation = new Preparation(parts);
        this.lookout = new Lookout(parts, preparation);
        this.journal = parts.shared().journal();
        this.seal = new Seal(parts);
        this.presence = new Presence(parts.sql(), journal);
        this.nextLookForLog = Deadline.after(Duration.ZERO);
        parts.sql().connection().addCommitListener(parts.commits());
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
        boolean idle = rules.selection().isEmpty();
        try {
            presence.during(
                    null,
                    () -> idle
                            ? lookForLog(alone)
                            : (rules != readiedUnder || mainCatalog() != readiedFor)
                                    && !look(alone, true).isEmpty());
        } catch (SQLException failure) {
            LOG.debug("Could not build the triggers yet. The first write will.", failure);
        }
        readiedUnder = rules;
        readiedFor = mainCatalog();
    }

    // With nothing to observe there is no schema check, yet another process may come to need this one's writes.
    private boolean lookForLog(boolean alone) throws SQLException {
        if (alone
                && !journal.isOn()
                && nextLookForLog.hasPassed()
                && parts.commits().transaction().isEmpty()) {
            nextLookForLog = Deadline.after(parts.shared().schemaCheckInterval());
            if (guarded(() ->
                    parts.sql().outsideTransaction(() -> journal.tables().metaIfAny(parts.sql()) != null))) {
                look(true, false);
            }
        }
        return false;
    }

    /** Runs work of our own on a connection that the application has not borrowed. */
    <T> T aside(SqlFunction<Native, T> work) throws SQLException {
        return guarded(() -> parts.sql().outsideTransaction(() -> work.apply(parts.sql())));
    }

    <T> T inSnapshot(Lookout.Reading<T> work) throws SQLException {
        return aside(sql -> {
            survey();
            return lookout.inSnapshot(work);
        });
    }

    private @Nullable Catalog mainCatalog() {
        return surveyed ? parts.surroundings().attachments().get(0).file().published() : null;
    }

    /** Looks at the schema, and returns it. */
    Map<Attachment, Catalog> look(boolean justBorrowed, boolean install) throws SQLException {
        return guarded(() -> {
            survey();
            lookout.look(justBorrowed && loans.get() <= (install ? 1 : 0), install);
            return lookout.catalogs();
        });
    }

    List<String> hazards(Attachment attachment, Catalog catalog) throws SQLException {
        return guarded(() ->
                Hazards.find(parts.sql(), attachment, catalog, parts.shared().rules()));
    }

    @Override
    public Plan plan(String sql) {
        return Plan.unchanged(sql, SPLITTER.split(sql));
    }

    @Override
    public <T> T prepare(Plan plan, SqlCall<T> call) throws SQLException {
        SqlStatement statement = first(plan);
        return switch (statement.kind()) {
            case WRITE, DDL ->
                guarded(() -> {
                    preparation.expectReplace(statement);
                    return preparation.compile(call);
                });
            // Some pragmas take effect when they are compiled.
            case OTHER -> guarded(() -> other(statement, call));
            default -> call.call();
        };
    }

    @Override
    public <T> T execute(Plan plan, Statement statement, SqlCall<T> call) throws SQLException {
        return run(first(plan), statement, call);
    }

    @Override
    public long executeUpdate(Plan plan, Statement statement, SqlFunction<String, Long> call) throws SQLException {
        if (plan.statements().size() <= 1) {
            return update(first(plan), statement, () -> call.apply(plan.sql()));
        }
        long count = 0;
        for (SqlStatement one : plan.statements()) {
            count += update(one, statement, () -> call.apply(one.text()));
        }
        return count;
    }

    // The driver counts by total_changes(), which includes what our triggers wrote.
    private long update(SqlStatement sql, Statement statement, SqlCall<Long> call) throws SQLException {
        boolean writes = sql.kind() == SqlStatement.Kind.WRITE || sql.kind() == SqlStatement.Kind.DDL;
        return run(sql, statement, () -> {
            if (!writes
                    || parts.commits().transaction().locked().isEmpty()
                    || parts.installation().state() == 0) {
                return call.call();
            }
            long mark = parts.log().end();
            return call.call() - parts.log().writesSince(mark);
        });
    }

    @Override
    public long[] executeBatch(List<Plan> plans, Statement statement, SqlCall<long[]> call) throws SQLException {
        return plans.isEmpty()
                ? call.call()
                : Batches.ofTexts(plans, statement, plan -> execute(plan, statement, call));
    }

    @Override
    public long[] executePreparedBatch(Plan plan, PreparedStatement statement, SqlCall<long[]> call)
            throws SQLException {
        SqlCall<long[]> guardedCall = () -> execute(plan, statement, call);
        return isCapturing() && parts.sql().connection().getAutoCommit()
                ? Batches.ofParameters(statement, guardedCall)
                : guardedCall.call();
    }

    @Override
    public void resultsEnded(Statement statement) throws SQLException {
        if (!openWrites.isEmpty()) {
            guarded(() -> statement.isClosed() && openWrites.remove(statement));
        }
        presence.resultsEnded(statement);
    }

    @Override
    public <T> T control(Control control, SqlCall<T> call) throws SQLException {
        endOpenWrites();
        return presence.during(
                null,
                () -> guarded(() -> steer(control == Control.ROLLBACK_TO_SAVEPOINT, () -> seal.before(control, call))));
    }

    @Override
    public void release() throws SQLException {
        try {
            for (Statement statement : List.copyOf(openWrites)) {
                statement.close();
                resultsEnded(statement);
            }
        } finally {
            borrower = null;
            if (loans.decrementAndGet() == 0) {
                presence.released();
            }
        }
    }

    private <T> T run(SqlStatement sql, Statement statement, SqlCall<T> call) throws SQLException {
        return switch (sql.kind()) {
            case READ, EMPTY -> presence.during(statement, openWrites.isEmpty() ? call : () -> guarded(call));
            case WRITE, DDL -> presence.during(statement, () -> guarded(() -> write(sql, statement, call)));
            case CONTROL -> control(controlOf(sql), call);
            case OTHER -> presence.during(statement, () -> guarded(() -> other(sql, call)));
        };
    }

    private static Control controlOf(SqlStatement sql) {
        return switch (sql.verb()) {
            case "begin" -> Control.BEGIN;
            case "commit", "end" -> Control.COMMIT;
            case "rollback" -> sql.mentions("to") ? Control.ROLLBACK_TO_SAVEPOINT : Control.ROLLBACK;
            default -> Control.SAVEPOINT;
        };
    }

    private <T> T write(SqlStatement sql, Statement statement, SqlCall<T> call) throws SQLException {
        if (!isCapturing()) {
            surveyed = false;
            parts.commits().transaction().writesUnder(parts.shared().rules().selection());
            journal.wroteUnlogged();
            return noteOpenWrite(statement, call.call());
        }
        survey();
        Map<String, String> values = parts.shared().contextValues();
        Surroundings.Writes writes = preparation.before(sql, statement);
        if (!parts.commits().transaction().locked().isEmpty()) {
            parts.commits().transaction().contexts().attach(values, parts.log()::end);
        }
        T result;
        try {
            result = noteOpenWrite(statement, call.call());
        } catch (SQLException failure) {
            doubtIfUnjournaled(parts.sql().db().changes() == 0);
            throw failure;
        }
        if (sql.kind() == SqlStatement.Kind.DDL) {
            try {
                preparation.afterDdl(writes);
            } catch (SQLException failure) {
                parts.lock().rollBackOwned();
                throw failure;
            }
        }
        return result;
    }

    private <T> T noteOpenWrite(Statement statement, T result) {
        if (result instanceof ResultSet || Boolean.TRUE.equals(result)) {
            openWrites.add(statement);
        }
        return result;
    }

    private <T> T steer(boolean rollsBackToSavepoint, SqlCall<T> call) throws SQLException {
        if (rollsBackToSavepoint) {
            preparation.doubt();
            parts.commits().transaction().mayRollBack();
            doubtIfUnjournaled(true);
        }
        return call.call();
    }

    // Without a journal SQLite can undo a transaction that fits its cache, but no part of one. Our log undoes both.
    private void doubtIfUnjournaled(boolean undoesPart) throws SQLException {
        for (Attachment attachment :
                undoesPart ? List.copyOf(parts.commits().transaction().locked()) : List.<Attachment>of()) {
            if (parts.sql()
                    .query("PRAGMA " + SqlText.quote(attachment.schema()) + ".journal_mode")
                    .get(0)
                    .text(0)
                    .equals("off")) {
                if (parts.lock().ownsTransaction()) {
                    parts.lock().rollBackOwned();
                } else {
                    parts.commits()
                            .transaction()
                            .doubt(
                                    "a part of a transaction was undone under journal_mode=OFF, where SQLite may keep it");
                }
            }
        }
    }

    private <T> T other(SqlStatement sql, SqlCall<T> call) throws SQLException {
        parts.installation().doubt();
        preparation.doubt();
        if (sql.verb().equals("attach") || sql.verb().equals("detach")) {
            T result = call.call();
            parts.surroundings().survey();
            if (sql.verb().equals("detach")) {
                parts.installation().remove(trigger -> true);
            }
            return result;
        }
        if (sql.verb().equals("restore") && isCapturing()) {
            T result = call.call();
            if (journal.isOn()) {
                journal.later("epoch", journal.tables()::renewEpoch);
            }
            parts.installation().remove(trigger -> true);
            parts.publisher()
                    .publish(
                            parts.publisher().ticket(),
                            draft -> draft.gap(
                                    Draft.tablesOf(parts.surroundings().attachments()),
                                    "the database was restored from a backup"));
            return result;
        }
        if (!surveyed || !(sql.mentions(Recursion.PRAGMA) || sql.calls(Recursion.PRAGMA))) {
            return call.call();
        }
        parts.recursion().force(false);
        try {
            return call.call();
        } finally {
            parts.recursion().readTheirs();
        }
    }

    // The application is about to steer a transaction, so ours must be out of the way.
    private void endOpenWrites() throws SQLException {
        for (Statement statement : parts.lock().ownsTransaction() ? List.copyOf(openWrites) : List.<Statement>of()) {
            statement.close();
            resultsEnded(statement);
        }
    }

    private boolean isCapturing() {
        return parts.installation().wasEverInstalled()
                || journal.isOn()
                || !parts.shared().rules().selection().isEmpty();
    }

    private void survey() throws SQLException {
        if (!surveyed) {
            parts.surroundings().survey();
            parts.recursion().readTheirs();
            surveyed = true;
        }
    }

    /** Makes a call that may write or commit. Afterwards, also if it throws, what has been committed is published. */
    private <T> T guarded(SqlCall<T> call) throws SQLException {
        guard.lock();
        boolean failed = true;
        try {
            parts.commits().enter(!openWrites.isEmpty());
            T result = callAndCommitOwned(call);
            failed = false;
            return result;
        } finally {
            try {
                parts.commits().leave(failed);
            } finally {
                guard.unlock();
            }
        }
    }

    private <T> T callAndCommitOwned(SqlCall<T> call) throws SQLException {
        T result;
        try {
            result = call.call();
        } catch (SQLException | RuntimeException | Error failure) {
            try {
                // OR FAIL keeps the rows before the one that failed.
                parts.lock().commitOwned(seal);
            } catch (SQLException second) {
                failure.addSuppressed(second);
            }
            throw failure;
        }
        parts.lock().commitOwned(seal);
        return result;
    }

    /** All but executeUpdate(String) compile only a text's first statement. */
    private static SqlStatement first(Plan plan) {
        for (SqlStatement statement : plan.statements()) {
            if (statement.kind() != SqlStatement.Kind.EMPTY) {
                return statement;
            }
        }
        return NOTHING;
    }
}
