package dev.observer.internal.delivery;

import dev.observer.DatabaseEvent;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.selection.TableFilter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Hands chunks to some listeners on the caller's thread. The first exception ends that, and leaves it unfit for use. */
public final class Dispatcher {

    private final Events events;
    private final List<Recipient> recipients = new ArrayList<>();

    public Dispatcher(Events events) {
        this.events = events;
    }

    public void add(TableFilter filter, Listener listener) {
        recipients.add(new Recipient(filter, listener));
    }

    /** {@code beforeCall} runs before each call of a listener, and may end the dispatch by throwing. */
    public void dispatch(List<Chunk> chunks, Runnable beforeCall) {
        recipients.forEach(recipient -> recipient.listener().beforeEachCall(beforeCall));
        Recipients all = (event, call) -> {
            for (Recipient recipient : recipients) {
                beforeCall.run();
                call.accept(recipient);
            }
        };
        for (Chunk chunk : chunks) {
            offer(chunk, events, all);
            // After every part, since the cursor may be saved before the transaction's end.
            all.each(null, recipient -> recipient.listener().transactionEnded());
        }
        all.each(null, recipient -> recipient.listener().flush());
    }

    /** Makes one call on each recipient. */
    interface Recipients {
        void each(@Nullable DatabaseEvent event, Consumer<Recipient> call);
    }

    static void offer(Chunk chunk, Events events, Recipients recipients) {
        for (Entry entry : chunk.entries()) {
            DatabaseEvent event = events.of(chunk, entry);
            if (!(entry instanceof Entry.Change)) {
                // Rows that are held back for a batch came before this, and a bean may receive both.
                recipients.each(null, recipient -> recipient.listener().flush());
            }
            recipients.each(event, recipient -> recipient.offer(chunk, entry, event, events));
        }
        recipients.each(null, recipient -> recipient.endPart(chunk, events));
    }
}
