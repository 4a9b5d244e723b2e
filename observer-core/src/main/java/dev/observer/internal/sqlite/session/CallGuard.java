package dev.observer.internal.sqlite.session;

import dev.observer.internal.jdbc.Cleanup;
import dev.observer.internal.jdbc.SqlCall;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;

/** Makes each call on one connection that may write or commit. Afterwards, also if it throws, what has been committed is published. */
final class CallGuard {
    private final CommitTracker commits;
    private final WriteLock writeLock;
    private final ReentrantLock lock;
    /** Writes with RETURNING whose results may not have been read to the end. */
    private final Set<Statement> openWrites = ConcurrentHashMap.newKeySet();

    CallGuard(ReentrantLock lock, CommitTracker commits, WriteLock writeLock) {
        this.lock = lock;
        this.commits = commits;
        this.writeLock = writeLock;
    }

    <T> T call(SqlCall<T> call) throws SQLException {
        lock.lock();
        try {
            T result;
            try {
                commits.enter(hasOpenWrites());
                result = callAndCommitOwned(call);
            } catch (SQLException | RuntimeException | Error failure) {
                Cleanup.after(failure, () -> leave(true));
                throw failure;
            }
            leave(false);
            return result;
        } finally {
            lock.unlock();
        }
    }

    private void leave(boolean failed) throws SQLException {
        commits.leave(failed);
        if (lock.getHoldCount() == 1 && !hasOpenWrites()) {
            commits.noticeEndWithoutHook();
        }
    }

    private <T> T callAndCommitOwned(SqlCall<T> call) throws SQLException {
        T result;
        try {
            result = call.call();
        } catch (SQLException | RuntimeException | Error failure) {
            // OR FAIL keeps the rows before the one that failed.
            Cleanup.after(failure, writeLock::commitOwned);
            throw failure;
        }
        writeLock.commitOwned();
        return result;
    }

    boolean hasOpenWrites() {
        return !openWrites.isEmpty();
    }

    List<Statement> openWrites() {
        return hasOpenWrites() ? List.copyOf(openWrites) : List.of();
    }

    <T> T noteOpenWrite(Statement statement, T result) {
        if (result instanceof ResultSet || Boolean.TRUE.equals(result)) {
            openWrites.add(statement);
        }
        return result;
    }

    /** The end of a write's results may be what lets it commit. */
    void resultsEnded(Statement statement) throws SQLException {
        if (hasOpenWrites()) {
            call(() -> statement.isClosed() && openWrites.remove(statement));
        }
    }
}
