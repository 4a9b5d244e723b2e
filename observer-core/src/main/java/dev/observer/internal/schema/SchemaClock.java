package dev.observer.internal.schema;

/** Tells whoever keeps table metadata whether it may be outdated. */
public final class SchemaClock {

    /** Stands for the time while DDL is uncommitted. Connections then see different schemas, so nothing may be kept. */
    public static final long IN_FLUX = -1;

    private long ticks;
    private int openChanges;
    private volatile long now;

    /** Metadata that was read at one time is good while this returns the same, and not {@link #IN_FLUX}. */
    public long now() {
        return now;
    }

    public void tick() {
        move(0);
    }

    public void changeBegins() {
        move(1);
    }

    public void changeEnds() {
        move(-1);
    }

    private synchronized void move(int opened) {
        openChanges += opened;
        ticks++;
        now = openChanges > 0 ? IN_FLUX : ticks;
    }
}
