package dev.observer.internal.state;

import dev.observer.DatabaseEvent;
import dev.observer.DurableConsumers.DeadLetter;
import java.lang.ref.SoftReference;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Lists dead letters that together may not fit the heap. Those past the first fetch give way when it fills, and are read again. */
public final class ListedLetters {

    private ListedLetters() {}

    /** One fetch, which may end before the limit. It is empty only if no letter follows. */
    public interface Pages {
        List<DeadLetter> after(long id, int limit);
    }

    public static List<DeadLetter> list(Pages pages, long afterId, int limit) {
        List<DeadLetter> letters = new ArrayList<>(pages.after(afterId, limit));
        while (!letters.isEmpty() && letters.size() < limit) {
            List<DeadLetter> page = pages.after(letters.get(letters.size() - 1).id(), limit - letters.size());
            if (page.isEmpty()) {
                break;
            }
            page.forEach(letter -> letters.add(new Reloading(letter, pages)));
        }
        return List.copyOf(letters);
    }

    private static final class Reloading implements DeadLetter {
        private final long id;
        private final Instant parkedAt;
        private final Pages pages;
        private volatile SoftReference<DeadLetter> held;

        Reloading(DeadLetter letter, Pages pages) {
            this.id = letter.id();
            this.parkedAt = letter.parkedAt();
            this.pages = pages;
            this.held = new SoftReference<>(letter);
        }

        @Override
        public long id() {
            return id;
        }

        @Override
        public Instant parkedAt() {
            return parkedAt;
        }

        @Override
        public List<DatabaseEvent> events() {
            return whole().events();
        }

        @Override
        public String error() {
            return whole().error();
        }

        private DeadLetter whole() {
            DeadLetter letter = held.get();
            if (letter == null) {
                letter = pages.after(id - 1, 1).stream()
                        .filter(found -> found.id() == id)
                        .findFirst()
                        .orElseThrow(() -> new IllegalStateException("Dead letter " + id
                                + " has been retried or discarded since it was listed, and the list was too large to"
                                + " keep on the heap. Read a letter before you retry or discard it."));
                held = new SoftReference<>(letter);
            }
            return letter;
        }

        @Override
        public String toString() {
            return "dead letter " + id;
        }
    }
}
