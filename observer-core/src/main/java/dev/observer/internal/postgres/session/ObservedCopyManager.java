package dev.observer.internal.postgres.session;

import dev.observer.internal.jdbc.SqlAction;
import dev.observer.internal.jdbc.SqlCall;
import java.lang.reflect.Field;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyIn;
import org.postgresql.copy.CopyManager;
import org.postgresql.jdbc.PgConnection;
import org.postgresql.util.ByteStreamWriter;
import org.springframework.util.ReflectionUtils;

/**
 * What {@code getCopyAPI()} returns during one loan of a connection. It takes the place of the driver's own in the
 * driver's field, since applications cast the unwrapped connection and a proxy of that would break them.
 */
final class ObservedCopyManager extends CopyManager {
    private static final @Nullable Field INSTALLED = driverField();

    private final PgConnection connection;
    private volatile @Nullable SqlCall<PostgresContextSender.Scope> scopes;

    /** {@code scopes} is asked before each COPY FROM STDIN, and what it gives is closed after it. */
    ObservedCopyManager(PgConnection connection, SqlCall<PostgresContextSender.Scope> scopes) throws SQLException {
        super(connection);
        this.connection = connection;
        this.scopes = scopes;
    }

    private static @Nullable Field driverField() {
        Field field = ReflectionUtils.findField(PgConnection.class, "copyManager", CopyManager.class);
        return field != null && field.trySetAccessible() ? field : null;
    }

    void install() {
        if (INSTALLED != null) {
            ReflectionUtils.setField(INSTALLED, connection, this);
        }
    }

    /** Whoever still holds it has a plain manager from now on, and the driver makes itself a new one. */
    void uninstall() {
        scopes = null;
        if (INSTALLED != null) {
            ReflectionUtils.setField(INSTALLED, connection, null);
        }
    }

    // The overloads that take a stream all start here.
    @Override
    public CopyIn copyIn(String sql) throws SQLException {
        SqlCall<PostgresContextSender.Scope> opener = scopes;
        if (opener == null) {
            return super.copyIn(sql);
        }
        PostgresContextSender.Scope scope = opener.call();
        try {
            return new ScopedCopy(super.copyIn(sql), scope);
        } catch (SQLException | RuntimeException failure) {
            try (scope) {
                throw failure;
            }
        }
    }

    private static final class ScopedCopy implements CopyIn {
        private final CopyIn target;
        private PostgresContextSender.@Nullable Scope scope;

        ScopedCopy(CopyIn target, PostgresContextSender.Scope scope) {
            this.target = target;
            this.scope = scope;
        }

        /** Any call can end the copy, by failing. */
        private void step(SqlAction call) throws SQLException {
            PostgresContextSender.Scope after = this::closeIfEnded;
            try (after) {
                call.run();
            }
        }

        private void closeIfEnded() throws SQLException {
            PostgresContextSender.Scope open = scope;
            if (open != null && !target.isActive()) {
                scope = null;
                open.close();
            }
        }

        @Override
        public void writeToCopy(byte[] bytes, int offset, int length) throws SQLException {
            step(() -> target.writeToCopy(bytes, offset, length));
        }

        @Override
        public void writeToCopy(ByteStreamWriter from) throws SQLException {
            step(() -> target.writeToCopy(from));
        }

        @Override
        public void flushCopy() throws SQLException {
            step(target::flushCopy);
        }

        @Override
        public long endCopy() throws SQLException {
            step(target::endCopy);
            return target.getHandledRowCount();
        }

        @Override
        public void cancelCopy() throws SQLException {
            step(target::cancelCopy);
        }

        @Override
        public int getFieldCount() {
            return target.getFieldCount();
        }

        @Override
        public int getFormat() {
            return target.getFormat();
        }

        @Override
        public int getFieldFormat(int field) {
            return target.getFieldFormat(field);
        }

        @Override
        public boolean isActive() {
            return target.isActive();
        }

        @Override
        public long getHandledRowCount() {
            return target.getHandledRowCount();
        }
    }
}
