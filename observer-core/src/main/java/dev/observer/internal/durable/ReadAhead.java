package dev.observer.internal.durable;

import dev.observer.internal.concurrent.Threads;
import java.sql.SQLException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** While there is a backlog, fetches the next page as the last is being handled. */
final class ReadAhead implements DurableLog.Feed {
    private final DurableLog.Feed feed;
    private @Nullable FutureTask<DurableLog.Page> ahead;

    ReadAhead(DurableLog.Feed feed) {
        this.feed = feed;
    }

    @Override
    public DurableLog.Page next() throws SQLException {
        FutureTask<DurableLog.Page> asked = ahead;
        ahead = null;
        DurableLog.Page page = asked == null ? feed.next() : await(asked);
        if (!page.atEnd()) {
            ahead = new FutureTask<>(feed::next);
            Threads.start(Thread.currentThread().getName() + "-ahead", ahead);
        }
        // One that was asked for earlier cannot tell that nothing has been committed since.
        return asked == null ? page : new DurableLog.Page(page.chunks(), page.reached(), false);
    }

    private static DurableLog.Page await(FutureTask<DurableLog.Page> asked) throws SQLException {
        try {
            return asked.get();
        } catch (ExecutionException failure) {
            throw failure.getCause() instanceof SQLException cause ? cause : new SQLException(failure.getCause());
        } catch (InterruptedException stopping) {
            throw Interruption.restart();
        }
    }

    /** Waits for a fetch that is under way, so that none outlives the consumer. */
    void close() {
        try {
            if (ahead != null) {
                await(ahead);
            }
        } catch (SQLException | Interruption unwanted) {
            LogFactory.getLog(ReadAhead.class).debug("A page that is no longer wanted could not be read.", unwanted);
        }
    }
}
