package dev.observer.internal.delivery;

import dev.observer.DatabaseEvent;
import dev.observer.internal.config.TableFilter;
import java.util.ArrayList;
import java.util.List;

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

    public void dispatch(List<Chunk> chunks) {
        for (Chunk chunk : chunks) {
            for (Entry entry : chunk.entries()) {
                if (!(entry instanceof Entry.Change)) {
                    flush();
                }
                DatabaseEvent event = events.of(chunk, entry);
                recipients.forEach(recipient -> recipient.offer(entry, event, events.naming()));
            }
            recipients.forEach(recipient -> recipient.endPart(chunk, events));
            // After every part, since the cursor may be saved before the transaction's end.
            recipients.forEach(recipient -> recipient.listener().transactionEnded());
        }
        flush();
    }

    private void flush() {
        recipients.forEach(recipient -> recipient.listener().flush());
    }
}
