package dev.observer.internal.jdbc;

import java.sql.SQLException;

/**
 * Runs a rollback, a close or a reset so that its failure never hides the one that came first. What broke the work has often
 * broken the connection too, and a {@code finally} block would report only that.
 */
public final class Cleanup {

    private Cleanup() {}

    /** Runs the work and then the clean-up, whose failure is thrown only if the work has succeeded. */
    public static <T> T always(SqlCall<T> work, SqlAction cleanup) throws SQLException {
        T result;
        try {
            result = work.call();
        } catch (Throwable failure) {
            after(failure, cleanup);
            throw failure;
        }
        cleanup.run();
        return result;
    }

    /** As {@link #always}, for work without a result. */
    public static void run(SqlAction work, SqlAction cleanup) throws SQLException {
        always(work.asCall(), cleanup);
    }

    /** Cleans up after a failure that the caller means to survive. If that cannot be done, the failure is thrown after all. */
    public static <X extends Throwable> void toRecoverFrom(X failure, SqlAction cleanup) throws X {
        if (!after(failure, cleanup)) {
            throw failure;
        }
    }

    /** Cleans up after a failure, which the caller goes on to throw. False if that failed too, which is added as suppressed. */
    @SuppressWarnings("ReferenceEquality")
    public static boolean after(Throwable failure, SqlAction cleanup) {
        try {
            cleanup.run();
            return true;
        } catch (SQLException | RuntimeException | Error second) {
            // A broken connection, like a full heap, may throw one instance again.
            if (second != failure) {
                failure.addSuppressed(second);
            }
            return false;
        }
    }
}
