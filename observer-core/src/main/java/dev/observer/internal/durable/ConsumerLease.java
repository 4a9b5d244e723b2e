package dev.observer.internal.durable;

import dev.observer.internal.state.Storage;
import dev.observer.internal.support.Deadline;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** This instance's lease on one consumer. The lease thread renews it, and the consumer's own thread may give it up. */
public final class ConsumerLease {

    /** The lease of an instance that has registered its consumers and not yet started them. No consumer can have this name. */
    static final String STARTING = "_starting";

    private static final Log LOG = LogFactory.getLog(ConsumerLease.class);

    /** Shorter than a lease, so that an instance which is cut off stops before another starts. */
    private static final Duration TRUSTED_FOR = Duration.ofSeconds(5);

    private final Storage storage;
    private final String name;
    private final ReentrantLock lock = new ReentrantLock();
    private volatile Deadline heldUntil = Deadline.after(Duration.ZERO);
    private volatile boolean wanted;
    private boolean reportedHeld;

    public ConsumerLease(Storage storage, String name) {
        this(storage, name, true);
    }

    public ConsumerLease(Storage storage, String name, boolean wanted) {
        this.wanted = wanted;
        this.storage = storage;
        this.name = name;
    }

    /** The lease that an instance holds while a call of the consumer hangs. Unlike a row it needs no write lock, and ends with a crash. */
    public static String stalled(String consumer) {
        return "_stalled." + consumer;
    }

    /** The lease for which the instances compete that declare the consumer, but are set not to run it. */
    public static String excluded(String consumer) {
        return "_excluded." + consumer;
    }

    String name() {
        return name;
    }

    boolean isWanted() {
        return wanted;
    }

    boolean isHeld() {
        return !heldUntil.hasPassed();
    }

    /** Renews the leases of one storage in one statement. If that fails, each is tried alone, since one row may be locked. */
    static void renewAll(List<ConsumerLease> leases) throws SQLException {
        try {
            renewTogether(leases);
        } catch (SQLException together) {
            if (leases.stream().filter(lease -> lease.wanted).count() < 2) {
                throw together;
            }
            renewEach(leases);
        }
    }

    private static void renewEach(List<ConsumerLease> leases) throws SQLException {
        SQLException first = null;
        for (ConsumerLease lease : leases) {
            try {
                renewTogether(List.of(lease));
            } catch (SQLException failure) {
                first = first != null ? first : failure;
            }
        }
        if (first != null) {
            throw first;
        }
    }

    private static void renewTogether(List<ConsumerLease> leases) throws SQLException {
        int locked = 0;
        try {
            for (; locked < leases.size(); locked++) {
                leases.get(locked).lock.lock();
            }
            List<String> names = leases.stream()
                    .filter(lease -> lease.wanted)
                    .map(ConsumerLease::name)
                    .toList();
            Deadline until = Deadline.after(TRUSTED_FOR);
            Set<String> held =
                    names.isEmpty() ? Set.of() : leases.get(0).storage.leases().renewAll(names);
            for (ConsumerLease lease : leases) {
                lease.heldUntil = held.contains(lease.name) ? until : Deadline.after(Duration.ZERO);
            }
        } finally {
            // Before anything that allocates, since the heap may be full.
            for (int i = 0; i < locked; i++) {
                leases.get(i).lock.unlock();
            }
            leases.forEach(ConsumerLease::reportChange);
        }
    }

    private synchronized void reportChange() {
        if (reportedHeld != isHeld() && !name.startsWith("_")) {
            reportedHeld = !reportedHeld;
            LOG.info("This instance " + (reportedHeld ? "has won" : wanted ? "has lost" : "has given up")
                    + " the lease of durable consumer \"" + name + "\".");
        }
    }

    /** Competes for the lease from now on, or leaves it to others. */
    void want(boolean now) throws SQLException {
        lock.lock();
        try {
            if (wanted != now) {
                if (!now) {
                    heldUntil = Deadline.after(Duration.ZERO);
                    storage.leases().release(name);
                }
                wanted = now;
                renewTogether(List.of(this));
            }
        } finally {
            lock.unlock();
        }
    }

    /** Gives it up after the shutdown, when the database may be out of reach. */
    void abandon() {
        try {
            storage.leases().abandon(name);
        } catch (SQLException failure) {
            LOG.warn("Could not give up the lease of durable consumer \"" + name + "\": " + failure.getMessage());
        }
    }

    /** Whether no other instance runs the consumer, or is about to. It holds the leases only for a moment. */
    boolean isVacant() throws SQLException {
        // In the order in which a starting instance holds them, so that it cannot slip between the two.
        return isFree(STARTING) && isFree(name);
    }

    /** Whether no other instance runs the consumer at this moment. */
    boolean isFree() throws SQLException {
        return isFree(name);
    }

    private boolean isFree(String lease) throws SQLException {
        boolean free = storage.leases().renew(lease);
        if (free) {
            storage.leases().release(lease);
        }
        return free;
    }
}
