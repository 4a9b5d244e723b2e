package dev.observer.sample;

import dev.observer.CatchUp;
import dev.observer.ChangesMissed;
import dev.observer.DatabaseEvent;
import dev.observer.DatabaseObserver;
import dev.observer.Position;
import dev.observer.Row;
import dev.observer.RowChange;
import dev.observer.SchemaChange;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;

/** One browser's feed. It always reads on from its own position, so a first visit, a commit and a reconnect are one case. */
final class Feed {
    static final String[] TABLES = {"orders", "products"};

    private static final Position NOWHERE = Position.parse("0-0-0");

    private final DatabaseObserver observer;
    private final Executor executor;
    private final SseEmitter browser;
    private final AtomicBoolean due = new AtomicBoolean();
    private Position position;

    Feed(DatabaseObserver observer, Executor executor, SseEmitter browser, @Nullable String lastEventId) {
        this.observer = observer;
        this.executor = executor;
        this.browser = browser;
        this.position = parse(lastEventId);
    }

    private static Position parse(@Nullable String text) {
        try {
            return text == null || text.isEmpty() ? NOWHERE : Position.parse(text);
        } catch (IllegalArgumentException malformed) {
            throw Refusals.badRequest("The position to go on from must be the id of an event.");
        }
    }

    /** Sends on another thread, so that a slow browser holds up no listener. */
    void wake() {
        if (!due.getAndSet(true)) {
            executor.execute(this::catchUp);
        }
    }

    private synchronized void catchUp() {
        due.set(false);
        CatchUp missed;
        do {
            missed = observer.changesSince(position, 100, TABLES);
            for (DatabaseEvent event : missed.events()) {
                send(SseEmitter.event()
                        .id(event.position().toString())
                        .name("change")
                        .data(describe(event)));
            }
            position = missed.position();
        } while (missed.hasMore());
        if (missed.tooOld()) {
            send(SseEmitter.event().id(position.toString()).name("start").data("now"));
        }
    }

    void send(SseEmitter.SseEventBuilder event) {
        try {
            browser.send(event);
        } catch (IOException gone) {
            // The servlet container has seen the same error, and ends the request itself.
        } catch (IllegalStateException notSent) {
            hangUp();
        }
    }

    /** A browser that is still there reconnects, and reads on from the last event that it got. */
    void hangUp() {
        try {
            browser.complete();
        } catch (IllegalStateException ended) {
            // The browser went away at the same moment, and the container was first.
        }
    }

    private static Map<String, Object> describe(DatabaseEvent event) {
        if (event instanceof RowChange change) {
            return Map.of(
                    "kind",
                    change.operation(),
                    "table",
                    change.table(),
                    "before",
                    values(change.before()),
                    "after",
                    values(change.after()),
                    "changed",
                    change.changedColumns(),
                    "text",
                    change.context().getOrDefault("who", ""));
        }
        if (event instanceof SchemaChange change) {
            return Map.of(
                    "kind",
                    change.kind(),
                    "table",
                    change.table(),
                    "text",
                    "columns now: " + String.join(", ", change.columnsAfter()));
        }
        return Map.of(
                "kind", "MISSED", "table", String.join(", ", event.tables()), "text", ((ChangesMissed) event).reason());
    }

    private static Map<String, @Nullable Object> values(@Nullable Row row) {
        return row == null ? Map.of() : row.asMap();
    }
}
