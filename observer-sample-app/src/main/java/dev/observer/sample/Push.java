package dev.observer.sample;

import dev.observer.DatabaseObserver;
import dev.observer.Subscription;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.jdbc.core.ColumnMapRowMapper;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;

/** Serves each browser the orders and the feed of changes, as server-sent events. */
@RestController
class Push {
    private final DatabaseObserver observer;
    private final Executor executor;
    private final Set<Feed> open = ConcurrentHashMap.newKeySet();

    Push(DatabaseObserver observer, @Qualifier("applicationTaskExecutor") Executor executor) {
        this.observer = observer;
        this.executor = executor;
    }

    @GetMapping("/events")
    SseEmitter events(
            @RequestHeader(name = "Last-Event-ID", required = false) @Nullable String header,
            @RequestParam(required = false) @Nullable String after) {
        SseEmitter browser = new SseEmitter(Duration.ofMinutes(10).toMillis());
        Feed feed = new Feed(observer, executor, browser, header != null ? header : after);
        Subscription orders = observer.watch(
                "SELECT *, count(*) OVER () AS total FROM orders ORDER BY id DESC LIMIT ?",
                List.of(12),
                new ColumnMapRowMapper(),
                rows -> feed.send(SseEmitter.event().name("orders").data(rows)));
        Subscription changes = observer.subscribe(event -> feed.wake(), Feed.TABLES);
        feed.wake();
        open.add(feed);
        browser.onTimeout(feed::hangUp);
        browser.onCompletion(() -> {
            open.remove(feed);
            changes.close();
            orders.close();
        });
        return browser;
    }

    // Otherwise a graceful shutdown would wait for them.
    @EventListener(ContextClosedEvent.class)
    void hangUp() {
        open.forEach(Feed::hangUp);
    }
}
