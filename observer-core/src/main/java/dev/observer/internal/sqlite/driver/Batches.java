package dev.observer.internal.sqlite.driver;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.jdbc.Cleanup;
import dev.observer.internal.jdbc.Plan;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.jdbc.SqlFunction;
import java.lang.reflect.Field;
import java.sql.BatchUpdateException;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;
import org.sqlite.core.CorePreparedStatement;

/** Runs a JDBC batch an entry at a time, where each entry needs a lock and a check of its own. */
public final class Batches {

    private static final @Nullable Field VALUES = DriverFields.find("batch", Object[].class);
    private static final @Nullable Field COUNT = DriverFields.find("batchQueryCount", int.class);

    private Batches() {}

    /** Runs each text through {@code one}, which executes the statement's batch. */
    public static long[] ofTexts(List<Plan> plans, Statement statement, SqlFunction<Plan, long[]> one)
            throws SQLException {
        long[] counts = new long[plans.size()];
        for (int i = 0; i < counts.length; i++) {
            statement.clearBatch();
            statement.addBatch(plans.get(i).sql());
            try {
                counts[i] = one.apply(plans.get(i))[0];
            } catch (SQLException failure) {
                Cleanup.after(failure, statement::clearBatch);
                Throwable cause = failure instanceof BatchUpdateException && failure.getCause() != null
                        ? failure.getCause()
                        : failure;
                throw new BatchUpdateException(
                        "batch entry " + i + ": " + cause.getMessage(),
                        null,
                        0,
                        Arrays.stream(counts).mapToInt(count -> (int) count).toArray(),
                        cause);
            }
        }
        return counts;
    }

    /**
     * Runs each set of parameters through {@code one}. In autocommit mode each is a transaction of its own, and stays
     * one. JDBC has no way to read a batch back, so where the driver's fields are closed to us it runs as a whole.
     */
    public static long[] ofParameters(PreparedStatement statement, SqlCall<long[]> one) throws SQLException {
        if (VALUES == null || COUNT == null || !statement.isWrapperFor(CorePreparedStatement.class)) {
            return one.call();
        }
        CorePreparedStatement driver = statement.unwrap(CorePreparedStatement.class);
        Object[] values = (Object[]) ReflectionUtils.getField(VALUES, driver);
        long[] counts = new long[(Integer) requireNonNull(ReflectionUtils.getField(COUNT, driver))];
        if (values == null || counts.length < 2) {
            return one.call();
        }
        int width = ((PreparedStatement) driver).getParameterMetaData().getParameterCount();
        Cleanup.run(
                () -> {
                    for (int i = 0; i < counts.length; i++) {
                        ReflectionUtils.setField(
                                VALUES, driver, Arrays.copyOfRange(values, i * width, (i + 1) * width));
                        ReflectionUtils.setField(COUNT, driver, 1);
                        counts[i] = one.call()[0];
                    }
                },
                () -> {
                    ReflectionUtils.setField(VALUES, driver, values);
                    driver.clearBatch();
                });
        return counts;
    }
}
