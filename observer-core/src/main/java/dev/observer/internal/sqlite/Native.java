package dev.observer.internal.sqlite;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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
final class Native {

    private final SQLiteConnection connection;
    private final DB db;
    private final Map<String, CoreStatement> prepared = new HashMap<>();

    Native(SQLiteConnection connection) {
        this.connection = connection;
        this.db = connection.getDatabase();
    }

    SQLiteConnection connection() {
        return connection;
    }

    DB db() {
        return db;
    }

    /** Runs a BEGIN. False if a transaction was open already; an IMMEDIATE one has taken the write lock all the same. */
    boolean begin(String sql) throws SQLException {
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
    void lockForWriting() throws SQLException {
        ((JDBC3Connection) connection).tryEnforceTransactionMode();
        try {
            if (begin("BEGIN IMMEDIATE")) {
                run("COMMIT");
            }
        } finally {
            ((Statement) cached("BEGIN IMMEDIATE")).close();
        }
    }

    boolean inTransaction() throws SQLException {
        boolean begun = begin("BEGIN");
        if (begun) {
            runOften("COMMIT");
        }
        return !begun;
    }

    /** Runs a statement that stays prepared. */
    void runOften(String sql) throws SQLException {
        number(sql);
    }

    /** The first value of a statement that stays prepared, or 0 if it has none. */
    long number(String sql) throws SQLException {
        return cached(sql).pointer.safeRunLong((ignored, statement) -> {
            try {
                return step(statement) ? db.column_long(statement, 0) : 0;
            } finally {
                db.reset(statement);
            }
        });
    }

    void run(String sql) throws SQLException {
        query(sql);
    }

    List<Values> query(String sql) throws SQLException {
        try (PreparedStatement once = connection.prepareStatement(sql)) {
            return ((CoreStatement) once).pointer.safeRun((ignored, statement) -> {
                List<Values> rows = new ArrayList<>();
                while (step(statement)) {
                    List<@Nullable Object> row = new ArrayList<>();
                    for (int i = 0; i < db.column_count(statement); i++) {
                        row.add(value(statement, i));
                    }
                    rows.add(new Values(row));
                }
                return rows;
            });
        }
    }

    /** Runs a query that stays prepared. If it has a row, the reader gets the statement standing on the first. */
    void read(String sql, Reader reader, Object... arguments) throws SQLException {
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
    boolean step(long statement) throws SQLException {
        int code = db.step(statement);
        if (code != Codes.SQLITE_ROW && code != Codes.SQLITE_DONE) {
            db.throwex(code);
        }
        return code == Codes.SQLITE_ROW;
    }

    @Nullable
    Object value(long statement, int column) throws SQLException {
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

    interface Reader {
        void read(long statement) throws SQLException;
    }

    /** One row of a query. */
    record Values(List<@Nullable Object> all) {

        /** Empty for NULL. */
        String text(int column) {
            return Objects.toString(all.get(column), "");
        }

        /** 0 for NULL. */
        long number(int column) {
            return all.get(column) instanceof Long number ? number : 0;
        }
    }
}
