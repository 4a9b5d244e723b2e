package dev.observer.internal.sqlite.change;

import dev.observer.internal.entry.Entry;
import dev.observer.internal.sqlite.catalog.PublishedSchemas;
import dev.observer.internal.sqlite.driver.DataVersion;
import dev.observer.internal.sqlite.driver.RawConnection;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Outside durable mode, notices that another program has committed to the file, and publishes a gap.
 *
 * <p>{@code data_version} moves when any other connection commits, ours included. So the monitor's is compared when one
 * of ours has taken the write lock, and noted again when that one has committed. The writer's own version has not moved
 * in between unless a third party has committed too. The next writer waits for that second look.
 *
 * <p>Some writes of ours, such as VACUUM, run without our having taken the lock. While one does, nobody is blamed.
 */
public final class WriteMonitor {

    private static final long UNKNOWN = DataVersion.UNKNOWN;
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(2);
    private static final String REASON = Entry.Gap.OTHER_WRITER + " has written to the database file";

    private final DataVersion version;
    private final BooleanSupplier applies;
    private final CommitSequencer sequencer;
    private final PublishedSchemas schemas;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition released = lock.newCondition();
    private final Set<Writer> unlocked = new HashSet<>();
    private @Nullable Writer holder;

    /** A connection in exclusive locking mode, whose writes an open monitor would fail. */
    private @Nullable Writer owner;

    private boolean running;
    private boolean beginsExclusively;
    private boolean found;
    private long expected = UNKNOWN;

    /** Rises with each commit that has been accounted for, be it ours or not. */
    private long generation;

    public WriteMonitor(
            DataVersion version, BooleanSupplier applies, CommitSequencer sequencer, PublishedSchemas schemas) {
        this.version = version;
        this.applies = applies;
        this.sequencer = sequencer;
        this.schemas = schemas;
    }

    public void start() {
        underLock(() -> running = true);
        look();
    }

    public void stop() {
        underLock(() -> {
            running = false;
            disconnect();
        });
    }

    /** Looks now, unless a write of ours is under way, which looks for itself. */
    public void look() {
        underLock(() -> {
            if (!isActive()) {
                disconnect();
            } else if (isNobodyWriting()) {
                compare();
            }
        });
    }

    /** Whether another program's commit has been found, and not yet reported. */
    public boolean hasFound() {
        lock.lock();
        try {
            return found;
        } finally {
            lock.unlock();
        }
    }

    /** Publishes what has been found. The gap precedes every transaction that takes the write lock from now on. */
    public void report() {
        long ticket;
        lock.lock();
        try {
            // A process that has just made the log was no other program.
            ticket = found && applies.getAsBoolean() ? sequencer.ticket() : 0;
            found = false;
        } finally {
            lock.unlock();
        }
        if (ticket != 0) {
            sequencer.publish(
                    ticket,
                    collector -> collector.gap(
                            schemas.tables().stream()
                                    .filter(table -> table.schema().equals("main"))
                                    .toList(),
                            REASON));
        }
    }

    /** One of our connections is about to lock readers out, and with them the monitor. */
    public void beforeExclusiveBegin() {
        underLock(() -> beginsExclusively = true);
        look();
    }

    public Writer writer(RawConnection sql) {
        return new Writer(sql);
    }

    private boolean isActive() {
        return running && applies.getAsBoolean() && (owner == null || owner.isClosed());
    }

    private boolean isNobodyWriting() {
        unlocked.removeIf(Writer::isClosed);
        return (holder == null || holder.isClosed()) && unlocked.isEmpty();
    }

    /** False if the file could not be read. */
    private boolean compare() {
        long now = version.read();
        if (now != UNKNOWN) {
            if (now != expected) {
                found |= expected != UNKNOWN && unlocked.isEmpty();
                generation++;
            }
            expected = now;
        }
        return now != UNKNOWN;
    }

    private void disconnect() {
        version.close();
        expected = UNKNOWN;
        generation++;
    }

    private void underLock(Runnable work) {
        lock.lock();
        try {
            work.run();
        } finally {
            lock.unlock();
        }
    }

    /** One connection of ours. Its methods take a way to read that connection's own version, which may give UNKNOWN. */
    public final class Writer {

        private final RawConnection sql;

        /** Its own version at a moment up to which every commit was accounted for. */
        private long seen = UNKNOWN;

        private long seenIn;

        private Writer(RawConnection sql) {
            this.sql = sql;
        }

        /** It has the write lock, and has yet to write. */
        public void locked(LongSupplier ownVersion) {
            underLock(() -> {
                awaitHolder();
                holder = this;
                long own = isActive() ? ownVersion.getAsLong() : UNKNOWN;
                if (own != UNKNOWN && (own != seen || expected == UNKNOWN) && !compare()) {
                    found |= provesOthers(own);
                }
                unlocked.remove(this);
                note(own);
            });
            report();
        }

        // The holder's transaction has ended, or we would not have the lock.
        private void awaitHolder() {
            boolean interrupted = Thread.interrupted();
            long left = LONGEST_WAIT.toNanos();
            while (holder != null && !holder.equals(this) && isActive()) {
                if (left <= 0 || holder.isClosed()) {
                    expected = left <= 0 ? UNKNOWN : expected;
                    generation++;
                    break;
                }
                try {
                    left = released.awaitNanos(left);
                } catch (InterruptedException forLater) {
                    interrupted = true;
                }
            }
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }

        /** It is about to write without our having taken the lock. */
        public void beginUnlocked(LongSupplier ownVersion) {
            underLock(() -> {
                catchUp(ownVersion);
                unlocked.add(this);
            });
        }

        /** Accounts for all that has been committed so far. */
        public void catchUp(LongSupplier ownVersion) {
            underLock(() -> {
                if (isActive() && isNobodyWriting()) {
                    long own = ownVersion.getAsLong();
                    if (compare() && own != UNKNOWN) {
                        note(own);
                    }
                }
            });
        }

        /** Its transaction has ended. */
        public void finish(LongSupplier ownVersion) {
            underLock(() -> {
                boolean held = release();
                unlocked.remove(this);
                long before = expected;
                expected = UNKNOWN;
                long now = isActive() && holder == null ? version.read() : UNKNOWN;
                long own = now == UNKNOWN ? UNKNOWN : ownVersion.getAsLong();
                if (own != UNKNOWN && now == before) {
                    // Nobody had committed. A rollback without a journal moves the connection's own version even so.
                    expected = now;
                    seen = own == seen ? own : UNKNOWN;
                } else if (own != UNKNOWN) {
                    found |= provesOthers(own);
                    expected = now;
                    seen = own;
                } else if (!held) {
                    expected = now;
                    seen = UNKNOWN;
                } else if (holder == null && unlocked.isEmpty() && seenIn == generation && !beginsExclusively) {
                    // Whoever locks readers out is committing, and is not one of ours. The next look will say so.
                    expected = before;
                }
                generation++;
                note(seen);
            });
        }

        /** Its transaction has ended past the wrapper, where no SQL can run. */
        public void abandon() {
            underLock(this::release);
        }

        /** It may have committed past the wrapper, which has been reported. That is not reported again if nobody else has committed. */
        public void settle(LongSupplier ownVersion) {
            underLock(() -> {
                long now = isActive() && isNobodyWriting() && seen != UNKNOWN ? version.read() : UNKNOWN;
                if (now != UNKNOWN && now != expected && ownVersion.getAsLong() == seen) {
                    expected = now;
                    generation++;
                    note(seen);
                }
            });
        }

        /** SQLite changes the journal mode or the locking mode only if no other connection has the file open. */
        public void makeWay() {
            underLock(WriteMonitor.this::disconnect);
        }

        public void locksExclusively(boolean exclusive) {
            underLock(() -> owner = exclusive ? this : equals(owner) ? null : owner);
        }

        /** Whether reading its own version could have to wait for a lock. */
        public boolean mayWait() {
            return !version.isWal();
        }

        private boolean release() {
            boolean held = equals(holder);
            if (held) {
                holder = null;
                released.signalAll();
            }
            return held;
        }

        private boolean provesOthers(long own) {
            return seen != UNKNOWN && own != seen && seenIn == generation && unlocked.isEmpty();
        }

        private void note(long own) {
            seen = own;
            seenIn = generation;
        }

        private boolean isClosed() {
            return sql.db().isClosed();
        }
    }
}
