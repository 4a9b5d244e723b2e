package dev.observer.internal.replica.connection;

import dev.observer.internal.dialect.WriteCounter;

/** The writes to one table that a replica can account for within a transaction. Any beyond them are the target's own. */
public final class WriteTally {

    private long inserted;
    private long updated;
    private long deleted;

    public void add(long inserts, long updates, long deletes) {
        inserted += inserts;
        updated += updates;
        deleted += deletes;
    }

    public boolean explainsDeletes(WriteCounter.Writes all) {
        return all.deleted() <= deleted;
    }

    public boolean explainsWrites(WriteCounter.Writes all) {
        return all.written() + all.maybeWritten() <= inserted + updated;
    }

    /** The same, given that the updates with unknown columns do no harm. */
    public boolean explainsKnownWrites(WriteCounter.Writes all) {
        return all.written() <= inserted;
    }
}
