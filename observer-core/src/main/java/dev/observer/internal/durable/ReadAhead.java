package dev.observer.internal.durable;

import dev.observer.internal.log.LogFeed;
import dev.observer.internal.log.PageAccess;
import dev.observer.internal.support.Threads;
import java.sql.SQLException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** While there is a backlog, fetches the next page as the last is being handled. */
final class ReadAhead {
    private final LogFeed feed;
    private final PageAccess pages;
    private @Nullable FutureTask<LogFeed.Page> ahead;

    ReadAhead(LogFeed feed, PageAccess pages) {
        this.pages = pages;
        this.feed = feed;
    }

    LogFeed.Page next() throws SQLException {
        FutureTask<LogFeed.Page> asked = ahead;
        ahead = null;
        LogFeed.Page page = asked == null ? feed.next() : await(asked);
        if (!page.atEnd()) {
            FutureTask<LogFeed.Page> next = new FutureTask<>(feed::next);
            Threads.start(Thread.currentThread().getName() + "-ahead", next);
            ahead = next;
        }
        // One that was asked for earlier cannot tell that nothing has been committed since.
        return asked == null
                ? page
                : new LogFeed.Page(page.chunks(), page.reached(), page.head(), false, page.readAt());
    }

    private static LogFeed.Page await(FutureTask<LogFeed.Page> asked) throws SQLException {
        try {
            return asked.get();
        } catch (ExecutionException failure) {
            throw failure.getCause() instanceof SQLException cause ? cause : new SQLException(failure.getCause());
        } catch (InterruptedException stopping) {
            throw RestartOrPause.restart();
        }
    }

    /** Waits for a fetch that is under way, so that none outlives the consumer. */
    void close() {
        try {
            if (ahead != null) {
                await(ahead);
            }
        } catch (SQLException | RestartOrPause unwanted) {
            LogFactory.getLog(ReadAhead.class).debug("A page that is no longer wanted could not be read.", unwanted);
        } finally {
            pages.close();
        }
    }
}
