package dev.observer.internal.sqlite;

import dev.observer.internal.jdbc.Plan;
import dev.observer.internal.jdbc.Session;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.sql.Splitter;
import dev.observer.internal.sql.SqlStatement;
import dev.observer.internal.sql.SqlText;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;

/**
 * One physical connection, across all its loans from the pool.
 *
 * <p>A write goes like this. {@link Preparation} takes the write lock, in a transaction of our own if none is open,
 * and checks that the triggers fit the schema. The application's statement runs, and the triggers write to the
 * {@link TempLog}, which SQLite rolls back whenever it rolls back anything. At the commit {@link Commits} takes a
 * ticket, and when the call returns it reads the log and hands it to the {@link Publisher}. In durable mode the {@link Seal} has copied it to the file by then.
 */
final class SqliteSession implements Session {

    private static final Splitter SPLITTER = new Splitter(SqliteDialect.SYNTAX);
    private static final SqlStatement NOTHING = new SqlStatement("", SqliteDialect.SYNTAX);

    private final Parts parts;
    private final Preparation preparation;

    private final Journal journal;
    private final Seal seal;
    private final Presence presence;
    private final Guard guard;
    private final Loans loans;
private final RestoreDetector restores;

    SqliteSession(Parts parts) {
        this.parts = parts;
        this.preparation = new Preparation(parts);
        this.journal = parts.shared().journal();
        this.seal = new Seal(parts); this.restores = new RestoreDetector(parts.sql());
        this.presence = new Presence(parts.sql(), journal);
        this.guard = new Guard(parts, seal);
        this.loans = new Loans(parts, guard, new Lookout(parts, preparation), presence);
        parts.sql().connection().addCommitListener(parts.commits());
    }

    Loans loans() {
        return loans;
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
                guard.call(() -> {
                    preparation.expectReplace(statement);
                    return preparation.compile(call);
                });
            // Some pragmas take effect when they are compiled.
            case OTHER -> guard.call(() -> other(statement, call));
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
        guard.resultsEnded(statement);
        presence.resultsEnded(statement);
    }

    @Override
    public <T> T control(Control control, SqlCall<T> call) throws SQLException {
        return control == Control.SAVEPOINT || control == Control.ROLLBACK_TO_SAVEPOINT
                ? steerGuarded(control, call)
                : parts.lock().lockingAfter(() -> steerGuarded(control, call));
    }

    private <T> T steerGuarded(Control control, SqlCall<T> call) throws SQLException {
        // The application is about to steer a transaction, so ours must be out of the way.
        if (parts.lock().ownsTransaction()) {
            closeOpenWrites();
        }
        return presence.during(
                null,
                () -> guard.call(
                        () -> steer(control == Control.ROLLBACK_TO_SAVEPOINT, () -> seal.before(control, call))));
    }

    @Override public void unwrapped(Class<?> type) throws SQLException {
    if (type != Connection.class && isCapturing() && loans.isHeldByThisThread()) {
        guard.call(() -> { noticeRestore(); restores.watch(); return true; });
    }
}

private boolean noticeRestore() throws SQLException {
    // A stored log shows by itself that it was rewound.
    boolean restored = restores.wasRestored() && !journal.exists();
    if (restored) { reportRestore(); }
    return restored;
}

private void reportRestore() throws SQLException {
    parts.installation().remove(trigger -> true);
    parts.publisher().publish(parts.publisher().ticket(), draft -> draft.gap(Draft.tablesOf(parts.surroundings().attachments()), "the database was restored from a backup"));
}

@Override public void release() throws SQLException { try { closeOpenWrites(); if (restores.isWatching()) { guard.call(this::noticeRestore); } } finally { restores.stopWatching();
            loans.returned();
        }
    }

    private <T> T run(SqlStatement sql, Statement statement, SqlCall<T> call) throws SQLException {
        if (sql.kind() == SqlStatement.Kind.READ && !parts.commits().transaction().locked().isEmpty()) {
            // A query may call a function of the application's that writes.
            parts.commits().transaction().contexts().attach(parts.shared().contextValues(), parts.log()::end);
        }
        return switch (sql.kind()) {
            case READ, EMPTY -> presence.during(statement, guard.hasOpenWrites() ? () -> guard.call(call) : call);
            case WRITE, DDL -> presence.during(statement, () -> guard.call(() -> write(sql, statement, call)));
            case CONTROL -> steerGuarded(controlOf(sql), call);
            case OTHER -> presence.during(statement, () -> guard.call(() -> other(sql, call)));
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
            loans.forgetSurvey();
            parts.commits().transaction().writesUnder(parts.shared().rules().selection());
            journal.wroteUnlogged();
            return guard.noteOpenWrite(statement, call.call());
        }
        noticeRestore();
if (sql.kind() == SqlStatement.Kind.DDL) { restores.stopWatching(); }
loans.survey(); Map<String, String> values = parts.shared().contextValues();
        Surroundings.Writes writes = preparation.before(sql, statement);
        if (!parts.commits().transaction().locked().isEmpty()) {
            parts.commits().transaction().contexts().attach(values, parts.log()::end);
        }
        T result;
        try {
            result = guard.noteOpenWrite(statement, call.call());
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

    private <T> T other(SqlStatement sql, SqlCall<T> call) throws SQLException { noticeRestore(); restores.stopWatching(); parts.installation().doubt();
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
                journal.later("epoch", journal.tables()::renewEpoch); } reportRestore();
            return result;
        }
        if (!loans.isSurveyed() || !(sql.mentions(Recursion.PRAGMA) || sql.calls(Recursion.PRAGMA))) {
            return call.call();
        }
        parts.recursion().force(false);
        try {
            return call.call();
        } finally {
            parts.recursion().readTheirs();
        }
    }

    private void closeOpenWrites() throws SQLException {
        for (Statement statement : guard.openWrites()) {
            statement.close();
            resultsEnded(statement);
        }
    }

    private boolean isCapturing() {
        return parts.installation().wasEverInstalled()
                || journal.isOn()
                || !parts.shared().rules().selection().isEmpty();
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
