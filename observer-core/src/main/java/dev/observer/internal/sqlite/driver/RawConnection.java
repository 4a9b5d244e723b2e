package dev.observer.internal.sqlite.driver;

import dev.observer.internal.jdbc.Cleanup;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.jdbc.SqlFunction;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConnection;
import org.sqlite.core.Codes;
import org.sqlite.core.CoreStatement;
import org.sqlite.core.DB;
import org.sqlite.jdbc3.JDBC3Connection;

/**
 * Runs our own SQL on a physical connection, below the driver's JDBC layer. That layer would begin and commit
 * transactions of its own accord, and note that "the first statement" has run.
 */
public final class RawConnection {

    private final SQLiteConnection connection;
    private final DB db;
    private final ReentrantLock callLock = new ReentrantLock();
    private final Map<String, CoreStatement> prepared = new HashMap<>();

    /** A transaction of our own could not be ended, as when the heap is full. */
    private boolean abandoned;

    public RawConnection(SQLiteConnection connection) {
        this.connection = connection;
        this.db = connection.getDatabase();
    }

    public SQLiteConnection connection() {
        return connection;
    }

    /** Held for each call that may write or commit, by whichever thread makes it. */
    public ReentrantLock callLock() {
        return callLock;
    }

    public DB db() {
        return db;
    }

    /** Runs a BEGIN. False if a transaction was open already; an IMMEDIATE one has taken the write lock all the same. */
    public boolean begin(String sql) throws SQLException {
        if (abandoned) {
            rollBackAbandoned();
        }
        return cached(sql).pointer.safeRun((ignored, statement) -> {
            try {
                int code = db.step(statement);
                if (code != Codes.SQLITE_DONE && code != Codes.SQLITE_ERROR) {
                    db.throwex(code);
                }
                return code == Codes.SQLITE_DONE;
            } finally {
                db.reset(statement);
            }
        });
    }

    /** Takes the write lock for the open transaction, and leaves no statement prepared. */
    public void lockForWriting() throws SQLException {
        ((JDBC3Connection) connection).tryEnforceTransactionMode();
        Cleanup.run(
                () -> {
                    if (begin("BEGIN IMMEDIATE")) {
                        run("COMMIT");
                    }
                },
                () -> ((Statement) cached("BEGIN IMMEDIATE")).close());
    }

    public boolean inTransaction() throws SQLException {
        boolean begun = begin("BEGIN");
        if (begun) {
            try {
                runOften("COMMIT");
            } catch (Error failure) {
                abandoned = true;
                throw failure;
            }
        }
        return !begun;
    }

    /** Otherwise the application's next writes would join that transaction, and never be committed. */
    private void rollBackAbandoned() throws SQLException {
        try {
            if (connection.getAutoCommit()) {
                runOften("ROLLBACK");
            }
        } catch (SQLException failure) {
            // This code says that no transaction is open.
            if (failure.getErrorCode() != Codes.SQLITE_ERROR) {
                throw failure;
            }
        }
        abandoned = false;
    }

    /** Runs work in a transaction of its own, which the given statement begins. */
    public <T> T transaction(String begin, SqlCall<T> work) throws SQLException {
        if (!begin(begin)) {
            throw new SQLException("The connection was left with an open transaction");
        }
        try {
            T result = work.call();
            runOften("COMMIT");
            return result;
        } catch (SQLException | RuntimeException | Error failure) {
            boolean ended = false;
            try {
                ended = Cleanup.after(failure, () -> {
                    if (inTransaction()) {
                        runOften("ROLLBACK");
                    }
                });
            } finally {
                abandoned = !ended;
            }
            throw failure;
        }
    }

    /** For a connection that nobody is using: steps out of the driver's empty transaction, if it has one. */
    public <T> T outsideTransaction(SqlCall<T> work) throws SQLException {
        if (connection.getAutoCommit()) {
            return work.call();
        }
        connection.setAutoCommit(true);
        return Cleanup.always(() -> work.call(), () -> connection.setAutoCommit(false));
    }

    /** Within a transaction: whether a write with RETURNING is still being read. */
    public boolean hasWriteInProgress() throws SQLException {
        try {
            runOften("SAVEPOINT observer_probe");
            runOften("RELEASE observer_probe");
            return false;
        } catch (SQLException failure) {
            if (isWriteInProgress(failure)) {
                return true;
            }
            throw failure;
        }
    }

    public static boolean isBusy(SQLException failure) {
        int code = failure.getErrorCode() & 0xff;
        return code == Codes.SQLITE_BUSY || code == Codes.SQLITE_LOCKED;
    }

    /** Whether a second connection can reach the main database, which has this path. */
    public boolean sharesFile(String path) throws SQLException {
        return !path.isEmpty() && !db.getUrl().contains("vfs=memdb") && !locksExclusively();
    }

    public boolean locksExclusively() throws SQLException {
        return !query("PRAGMA main.locking_mode").get(0).text(0).equals("normal");
    }

    public static boolean isWriteInProgress(SQLException failure) {
        return String.valueOf(failure.getMessage()).contains("statements in progress");
    }

    /** Within a transaction, runs a write that stays prepared. Returns how many rows it changed. */
    public long write(String sql, @Nullable Object... arguments) throws SQLException {
        read(sql, statement -> {}, arguments);
        return db.changes();
    }

    /** Runs a query, and hands the reader each row. */
    public void readOnce(String sql, Reader eachRow) throws SQLException {
        try (PreparedStatement once = connection.prepareStatement(sql)) {
            ((CoreStatement) once).pointer.safeRunConsume((ignored, statement) -> {
                while (step(statement)) {
                    eachRow.read(statement);
                }
            });
        }
    }

    /** Runs a query, and hands each row to {@code wantsMore} until that says no. */
    public void readWhile(Fragment sql, SqlFunction<Long, Boolean> wantsMore) throws SQLException {
        try (PreparedStatement once = connection.prepareStatement(sql.text())) {
            CoreStatement query = (CoreStatement) once;
            if (db.execute(query, sql.arguments().toArray())) {
                query.pointer.safeRunConsume((ignored, statement) -> {
                    boolean more = true;
                    while (more) {
                        more = wantsMore.apply(statement) && step(statement);
                    }
                });
            }
        }
    }

    /** Runs a statement that stays prepared. */
    public void runOften(String sql) throws SQLException {
        number(sql);
    }

    /** The first value of a statement that stays prepared, or 0 if it has none. */
    public long number(String sql) throws SQLException {
        return cached(sql).pointer.safeRunLong((ignored, statement) -> {
            try {
                return step(statement) ? db.column_long(statement, 0) : 0;
            } finally {
                db.reset(statement);
            }
        });
    }

    public void run(String sql) throws SQLException {
        query(sql);
    }

    public List<Values> query(String sql) throws SQLException {
        List<Values> rows = new ArrayList<>();
        readOnce(sql, statement -> {
            List<@Nullable Object> row = new ArrayList<>();
            for (int i = 0; i < db.column_count(statement); i++) {
                row.add(value(statement, i));
            }
            rows.add(new Values(row));
        });
        return rows;
    }

    /** Runs a query that stays prepared. If it has a row, the reader gets the statement standing on the first. */
    public void read(String sql, Reader reader, @Nullable Object... arguments) throws SQLException {
        CoreStatement query = cached(sql);
        try {
            if (db.execute(query, arguments)) {
                query.pointer.safeRunConsume((ignored, statement) -> reader.read(statement));
            }
        } finally {
            if (!query.pointer.isClosed()) {
                query.pointer.safeRunInt(DB::reset);
            }
        }
    }

    /** False after the last row. */
    public boolean step(long statement) throws SQLException {
        int code = db.step(statement);
        if (code != Codes.SQLITE_ROW && code != Codes.SQLITE_DONE) {
            db.throwex(code);
        }
        return code == Codes.SQLITE_ROW;
    }

    @Nullable
    public Object value(long statement, int column) throws SQLException {
        return switch (db.column_type(statement, column)) {
            case Codes.SQLITE_INTEGER -> Long.valueOf(db.column_long(statement, column));
            case Codes.SQLITE_FLOAT -> Double.valueOf(db.column_double(statement, column));
            case Codes.SQLITE_TEXT -> db.column_text(statement, column);
            case Codes.SQLITE_BLOB -> db.column_blob(statement, column);
            default -> null;
        };
    }

    private CoreStatement cached(String sql) throws SQLException {
        CoreStatement statement = prepared.get(sql);
        if (statement == null || statement.pointer.isClosed()) {
            statement = (CoreStatement) connection.prepareStatement(sql);
            prepared.put(sql, statement);
        }
        return statement;
    }

    public interface Reader {
        void read(long statement) throws SQLException;
    }

    /** One row of a query. */
    public record Values(List<@Nullable Object> all) {

        /** Empty for NULL. */
        public String text(int column) {
            return Objects.toString(all.get(column), "");
        }

        /** 0 for NULL. */
        public long number(int column) {
            return all.get(column) instanceof Long number ? number : 0;
        }
    }
}
