package dev.observer.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.DatabaseEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;

/** A listener's memory. It can be told to fail on events whose text has some words. */
public class Ear {
    private final BlockingQueue<String> texts = new LinkedBlockingQueue<>();
    private final List<DatabaseEvent> events = new CopyOnWriteArrayList<>();
    private final AtomicInteger failures = new AtomicInteger();
    private volatile String poison;

    protected void hear(DatabaseEvent event) {
        String text = TestApp.text(event);
        String refused = poison;
        if (refused != null && text.contains(refused)) {
            failures.incrementAndGet();
            throw new IllegalStateException("cannot take it");
        }
        events.add(event);
        texts.add(text);
    }

    public void failOn(String words) {
        poison = words;
    }

    public int failures() {
        return failures.get();
    }

    public List<DatabaseEvent> events() {
        return events;
    }

    /** What it has heard since the last call. */
    public List<String> take() {
        List<String> taken = new ArrayList<>();
        texts.drainTo(taken);
        return taken;
    }

    /** Waits until it has heard exactly this since the last call. */
    public void expect(String... expected) {
        TestApp.eventually(() -> assertThat(texts).containsExactly(expected));
        texts.clear();
    }
}
