package dev.observer.internal.sqlite.driver;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.jdbc.Cleanup;
import dev.observer.internal.jdbc.SqlFunction;
import java.lang.reflect.Field;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;
import org.sqlite.core.CoreResultSet;
import org.sqlite.core.CoreStatement;
import org.sqlite.core.DB;
import org.sqlite.core.SafeStmtPtr;
import org.sqlite.jdbc4.JDBC4Connection;

/**
 * Keeps one connection's compiled writes, since SQLite compiles our triggers along with each.
 *
 * <p>Only SQLite's program is kept, never a JDBC object. Each use has the pool prepare a trivial statement, which is
 * then lent the program in place of its own. So settings, parameters, batches and keys start anew, and the pool tracks
 * and closes the statement as any other. A proxy would be shown the wrong text, so there must be none.
 */
public final class KeptStatements {

    private static final int MOST_KEPT = 64;
    private static final int LONGEST_KEPT = 4096;
    private static final String STAND_IN = "BEGIN";
    private static final String HIKARI = "com.zaxxer.hikari.pool.HikariProxyConnection";
    private static final @Nullable Field TEXT = DriverFields.find("sql", String.class);
    private static final @Nullable Field PARAMETERS = DriverFields.find("paramCount", int.class);
    private static final @Nullable Field COLUMNS = DriverFields.find("columnCount", int.class);

    private final RawConnection sql;

    /** By text, the least recently used first. The driver's own monitor guards it, since any thread may close a statement. */
    private final Map<String, Program> idle = new LinkedHashMap<>();

    private long generation;

    private record Program(String text, SafeStmtPtr pointer, int parameters, List<String> columns, long generation) {}

    public KeptStatements(RawConnection sql) {
        this.sql = sql;
    }

    /** Prepares a write by way of {@code call}, which is one of the methods of {@code pooled}. */
    public PreparedStatement prepare(String text, Connection pooled, SqlFunction<String, PreparedStatement> call)
            throws SQLException {
        if (TEXT == null
                || PARAMETERS == null
                || COLUMNS == null
                || text.length() > LONGEST_KEPT
                || !isDirect(pooled)) {
            return call.apply(text);
        }
        Program kept = take(text);
        PreparedStatement statement;
        try {
            statement = call.apply(kept == null ? text : STAND_IN);
        } catch (SQLException | RuntimeException failure) {
            if (kept != null) {
                Cleanup.after(failure, () -> giveBack(kept));
            }
            throw failure;
        }
        CoreStatement driver = statement.unwrap(CoreStatement.class);
        CoreResultSet results = (CoreResultSet) statement.getMetaData();
        if (kept != null) {
            driver.pointer.close();
            ReflectionUtils.setField(TEXT, driver, text);
            ReflectionUtils.setField(PARAMETERS, driver, kept.parameters());
            ReflectionUtils.setField(COLUMNS, driver, kept.columns().size());
            results.colsMeta = kept.columns().toArray(new String[0]);
        }
        driver.pointer = new Loan(kept != null ? kept : programOf(text, driver, results));
        return statement;
    }

    /** Discards what is kept, and what is on loan when it comes back. */
    public void clear() throws SQLException {
        synchronized (sql.db()) {
            generation++;
            discardDownTo(0);
        }
    }

    // Hikari unwraps to what it has pooled, which may be a proxy too.
    @SuppressWarnings("ReferenceEquality")
    private boolean isDirect(Connection pooled) throws SQLException {
        return pooled.getClass().getName().equals(HIKARI)
                && pooled.unwrap(Connection.class) == sql.connection()
                && sql.connection().getClass() == JDBC4Connection.class;
    }

    private @Nullable Program take(String text) throws SQLException {
        synchronized (sql.db()) {
            Program kept = idle.remove(text);
            discardDownTo(MOST_KEPT - 1);
            return kept;
        }
    }

    private void discardDownTo(int size) throws SQLException {
        while (idle.size() > size) {
            Iterator<Program> programs = idle.values().iterator();
            Program oldest = programs.next();
            programs.remove();
            oldest.pointer().close();
        }
    }

    private Program programOf(String text, CoreStatement driver, CoreResultSet results) {
        int parameters = (Integer) requireNonNull(ReflectionUtils.getField(requireNonNull(PARAMETERS), driver));
        synchronized (sql.db()) {
            return new Program(text, driver.pointer, parameters, List.of(results.colsMeta), generation);
        }
    }

    /** Returns SQLite's code, which is the same for a reset as for a close. */
    private int giveBack(Program program) throws SQLException {
        synchronized (sql.db()) {
            SafeStmtPtr pointer = program.pointer();
            if (pointer.isClosed() || program.generation() != generation || idle.containsKey(program.text())) {
                return pointer.close();
            }
            int code = pointer.safeRunInt(DB::reset);
            pointer.safeRunInt(DB::clear_bindings);
            idle.put(program.text(), program);
            return code;
        }
    }

    /** One statement's hold on a program. Once it is closed it acts as the driver's own does, and cannot reach the next user's. */
    private final class Loan extends SafeStmtPtr {

        private final Program program;
        private volatile boolean ended;
        private int code;

        Loan(Program program) {
            // The null pointer, which the driver refuses, should it come to have a method that is not overridden here.
            super(sql.db(), 0);
            this.program = program;
        }

        @Override
        public boolean isClosed() {
            return ended || program.pointer().isClosed();
        }

        @Override
        public int close() throws SQLException {
            synchronized (sql.db()) {
                if (!ended) {
                    ended = true;
                    code = giveBack(program);
                }
                return code;
            }
        }

        @Override
        public <E extends Throwable> int safeRunInt(SafePtrIntFunction<E> run) throws SQLException, E {
            synchronized (sql.db()) {
                return open().safeRunInt(run);
            }
        }

        @Override
        public <E extends Throwable> long safeRunLong(SafePtrLongFunction<E> run) throws SQLException, E {
            synchronized (sql.db()) {
                return open().safeRunLong(run);
            }
        }

        @Override
        public <E extends Throwable> double safeRunDouble(SafePtrDoubleFunction<E> run) throws SQLException, E {
            synchronized (sql.db()) {
                return open().safeRunDouble(run);
            }
        }

        @Override
        public <T, E extends Throwable> T safeRun(SafePtrFunction<T, E> run) throws SQLException, E {
            synchronized (sql.db()) {
                return open().safeRun(run);
            }
        }

        @Override
        public <E extends Throwable> void safeRunConsume(SafePtrConsumer<E> run) throws SQLException, E {
            synchronized (sql.db()) {
                open().safeRunConsume(run);
            }
        }

        private SafeStmtPtr open() throws SQLException {
            if (ended) {
                throw new SQLException("stmt pointer is closed");
            }
            return program.pointer();
        }
    }
}
