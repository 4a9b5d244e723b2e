package dev.observer.internal.log;

import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;

/** The newest transaction that an instance has seen in the log. A database that no longer has it was rewound. */
public final class HighWaterMark {

    private final Consumer<Mark> store;
    private volatile Seen seen;

    /**
     * A transaction.
     *
     * @param fingerprint tells it from another that is given its number after a rewind; empty if it was pruned unseen
     */
    public record Mark(long epoch, long transaction, String fingerprint) {

        public static final Mark NONE = new Mark(0, 0, "");
    }

    /** It is taken before the log is asked, so that it is never newer than the answer. */
    record Seen(Mark mark, Set<Long> endedEpochs) {

        boolean isLostIn(ChangeLog.Bounds bounds) {
            if (bounds.epoch() != mark.epoch()) {
                return endedEpochs.contains(bounds.epoch());
            }
            boolean comparable = !mark.fingerprint().isEmpty() && bounds.prunedTo() < mark.transaction();
            return bounds.head() < mark.transaction()
                    || (comparable && !mark.fingerprint().equals(bounds.fingerprint()));
        }
    }

    /** {@code store} is given each new mark, before anything up to it is delivered. */
    public HighWaterMark(Mark initial, Consumer<Mark> store) {
        this.seen = new Seen(initial, Set.of());
        this.store = store;
    }

    public Mark mark() {
        return seen.mark();
    }

    Seen seen() {
        return seen;
    }

    synchronized void raise(Mark newest) {
        Mark known = seen.mark();
        Set<Long> ended = seen.endedEpochs();
        if (newest.epoch() == known.epoch()
                ? newest.transaction() <= known.transaction()
                : ended.contains(newest.epoch())) {
            return;
        }
        if (newest.epoch() != known.epoch()) {
            ended = new HashSet<>(ended);
            ended.add(known.epoch());
        }
        store.accept(newest);
        seen = new Seen(newest, ended);
    }
}
