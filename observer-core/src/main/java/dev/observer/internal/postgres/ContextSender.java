package dev.observer.internal.postgres;

import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.table.Pairs;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;

/** Gives the trigger a change's context, in a setting that ends with the transaction and so reaches no other user. */
final class ContextSender {
    private final Connection connection;
    private final String prefix;
    private final Supplier<Map<String, String>> values;
    /** What the open transaction has been given; null where a rollback to a savepoint may have changed that. */
    private @Nullable Map<String, String> sent = Map.of();

    ContextSender(Connection connection, String prefix, Supplier<Map<String, String>> values) {
        this.connection = connection;
        this.prefix = prefix;
        this.values = values;
    }

    /** The transaction has ended, or a part of it may have. */
    void steered() {
        if (sent != null && !sent.isEmpty()) {
            sent = null;
        }
    }

    /** {@code mayWrap} says that the write can run in a transaction of ours, where the application has none. */
    <T> T write(boolean mayWrap, SqlCall<T> call) throws SQLException {
        Map<String, String> wanted = values.get();
        if (wanted.equals(sent) && wanted.isEmpty()) {
            return call.call();
        }
        TransactionState state = connection.unwrap(BaseConnection.class).getTransactionState();
        if (state == TransactionState.IDLE) {
            sent = Map.of();
        }
        if (state == TransactionState.FAILED || wanted.equals(sent)) {
            return call.call();
        }
        String set = "SET LOCAL " + SqlText.quote(prefix) + ".context = '" + Pairs.encode(wanted) + "'";
        if (state == TransactionState.IDLE && connection.getAutoCommit()) {
            return mayWrap ? wrapped(set, call) : call.call();
        }
        execute(set);
        // Even if it is empty now, a rollback to a savepoint could bring an earlier value back.
        sent = wanted.isEmpty() ? null : wanted;
        return call.call();
    }

    private <T> T wrapped(String set, SqlCall<T> call) throws SQLException {
        execute("BEGIN; " + set);
        T result;
        try {
            result = call.call();
        } catch (SQLException | RuntimeException | Error failure) {
            try {
                execute("ROLLBACK");
            } catch (SQLException broken) {
                failure.addSuppressed(broken);
            }
            throw failure;
        }
        execute("COMMIT");
        return result;
    }

    private void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }
}
