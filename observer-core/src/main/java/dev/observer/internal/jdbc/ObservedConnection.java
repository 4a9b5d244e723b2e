package dev.observer.internal.jdbc;

import dev.observer.internal.schema.DdlTracker;
import dev.observer.internal.schema.SchemaClock;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionProxy;

/** The connection that the application gets. */
final class ObservedConnection extends ForwardingConnection {

    private final Connection pooled;
    private final Connection target;
    private final SqlFunction<Connection, Session> sessions;
    private final DdlTracker ddl;
    private final TransactionTracker transaction;
    private @Nullable Session session;
    private @Nullable TransactionWatch watch;

    ObservedConnection(
            Connection pooled,
            Connection target,
            SqlFunction<Connection, Session> sessions,
            SchemaClock clock,
            Object source) {
        super(target);
        this.pooled = pooled;
        this.target = target;
        this.sessions = sessions;
        this.ddl = new DdlTracker(clock);
        this.transaction = new TransactionTracker(this, source);
    }

    TransactionTracker transaction() {
        return transaction;
    }

    /** The very object that the pool gave out. */
    Connection pooled() {
        return pooled;
    }

    /** Opens the session at first need, so that a lazy proxy is not made to choose its connection too early. */
    Session session() throws SQLException {
        if (session == null) {
            session = target.isClosed() ? sql -> Plan.unchanged(sql, List.of()) : sessions.apply(target);
        }
        return session;
    }

    void watch(@Nullable TransactionWatch current) {
        watch = current;
    }

    Plan plan(@Nullable String sql) throws SQLException {
        if (sql == null) {
            throw new SQLException("The SQL text is null");
        }
        return session().plan(sql);
    }

    /** Runs the plans' statements, by way of the session. */
    <T> T run(List<Plan> plans, SqlFunction<Session, T> execution) throws SQLException {
        plans.forEach(plan -> ddl.before(plan.statements()));
        plans.forEach(transaction::before);
        SqlCall<T> call = () -> execution.apply(session());
        TransactionWatch watching = watch;
        return Cleanup.always(watching == null ? call : () -> watching.run(plans, call), () -> ddl.after(target));
    }

    void changeRow(SqlAction action) throws SQLException {
        session().changeRow(action.asCall());
    }

    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        T unwrapped = super.unwrap(type);
        // Opening the session would make a lazy proxy of Spring's choose its connection.
        if (!type.isInstance(this) && !(unwrapped instanceof ConnectionProxy)) {
            session().unwrapped(type);
        }
        return unwrapped;
    }

    void resultsEnded(Statement statement) throws SQLException {
        if (session != null) {
            session.resultsEnded(statement);
        }
    }

    @Override
    public Statement createStatement() throws SQLException {
        return new ObservedStatement(this, target.createStatement());
    }

    @Override
    public Statement createStatement(int type, int concurrency) throws SQLException {
        return new ObservedStatement(this, target.createStatement(type, concurrency));
    }

    @Override
    public Statement createStatement(int type, int concurrency, int holdability) throws SQLException {
        return new ObservedStatement(this, target.createStatement(type, concurrency, holdability));
    }

    @Override
    public PreparedStatement prepareStatement(String sql) throws SQLException {
        return prepare(sql, target::prepareStatement);
    }

    @Override
    public PreparedStatement prepareStatement(String sql, int generatedKeys) throws SQLException {
        return prepare(sql, text -> target.prepareStatement(text, generatedKeys));
    }

    @Override
    public PreparedStatement prepareStatement(String sql, int[] keyIndexes) throws SQLException {
        return prepare(sql, text -> target.prepareStatement(text, keyIndexes));
    }

    @Override
    public PreparedStatement prepareStatement(String sql, String[] keyNames) throws SQLException {
        return prepare(sql, text -> target.prepareStatement(text, keyNames));
    }

    @Override
    public PreparedStatement prepareStatement(String sql, int type, int concurrency) throws SQLException {
        return prepare(sql, text -> target.prepareStatement(text, type, concurrency));
    }

    @Override
    public PreparedStatement prepareStatement(String sql, int type, int concurrency, int holdability)
            throws SQLException {
        return prepare(sql, text -> target.prepareStatement(text, type, concurrency, holdability));
    }

    private PreparedStatement prepare(String sql, SqlFunction<String, PreparedStatement> call) throws SQLException {
        Plan plan = plan(sql);
        return new ObservedPreparedStatement(this, session().prepare(plan, target, call), plan);
    }

    @Override
    public CallableStatement prepareCall(String sql) throws SQLException {
        return callable(sql, text -> target.prepareCall(text));
    }

    @Override
    public CallableStatement prepareCall(String sql, int type, int concurrency) throws SQLException {
        return callable(sql, text -> target.prepareCall(text, type, concurrency));
    }

    @Override
    public CallableStatement prepareCall(String sql, int type, int concurrency, int holdability) throws SQLException {
        return callable(sql, text -> target.prepareCall(text, type, concurrency, holdability));
    }

    private CallableStatement callable(String sql, SqlFunction<String, CallableStatement> call) throws SQLException {
        Plan parsed = plan(sql);
        // Drivers parse a call's text in their own way, so nothing may be added to it.
        boolean calls = parsed.statements().stream()
                .anyMatch(statement -> List.of("call", "{").contains(statement.verb()));
        Plan plan = calls ? Plan.unchanged(sql, parsed.statements()) : parsed;
        return new ObservedCallableStatement(this, call.apply(plan.sql()), plan).exposed();
    }

    @Override
    public void setAutoCommit(boolean autoCommit) throws SQLException {
        boolean before = target.getAutoCommit();
        if (autoCommit == before) {
            target.setAutoCommit(autoCommit);
        } else {
            control(
                    autoCommit ? Session.Control.COMMIT : Session.Control.BEGIN,
                    () -> target.setAutoCommit(autoCommit));
        }
        if (!autoCommit) {
            transaction.autoCommitSwitchedOff(before);
        }
    }

    @Override
    public void commit() throws SQLException {
        control(Session.Control.COMMIT, target::commit);
    }

    @Override
    public void rollback() throws SQLException {
        control(Session.Control.ROLLBACK, target::rollback);
    }

    @Override
    public Savepoint setSavepoint() throws SQLException {
        return transaction.savepointSet(session().control(Session.Control.SAVEPOINT, target::setSavepoint));
    }

    @Override
    public Savepoint setSavepoint(String name) throws SQLException {
        return transaction.savepointSet(session().control(Session.Control.SAVEPOINT, () -> target.setSavepoint(name)));
    }

    @Override
    public void rollback(Savepoint savepoint) throws SQLException {
        control(Session.Control.ROLLBACK_TO_SAVEPOINT, () -> target.rollback(savepoint));
        transaction.rolledBackTo(savepoint);
    }

    @Override
    public void releaseSavepoint(Savepoint savepoint) throws SQLException {
        control(Session.Control.SAVEPOINT, () -> target.releaseSavepoint(savepoint));
    }

    private void control(Session.Control control, SqlAction action) throws SQLException {
        if (control == Session.Control.COMMIT || control == Session.Control.ROLLBACK) {
            transaction.end(control == Session.Control.COMMIT, () -> {
                inSession(control, action);
                ddl.transactionEnded();
            });
        } else {
            inSession(control, action);
        }
    }

    private void inSession(Session.Control control, SqlAction action) throws SQLException {
        if (session == null) {
            action.run();
            return;
        }
        session.control(control, action.asCall());
        if (watch != null && control == Session.Control.COMMIT) {
            watch.committed();
        }
    }

    @Override
    public DatabaseMetaData getMetaData() throws SQLException {
        return ObservedMetaData.wrap(target.getMetaData(), this);
    }

    @Override
    public void close() throws SQLException {
        transaction.closing();
        // From here on the physical connection may be another thread's, and its session with it.
        Session closing = session;
        session = null;
        try (target) {
            if (closing != null) {
                closing.release();
            }
        } finally {
            ddl.transactionEnded();
        }
    }
}
