package dev.observer.internal.relay;

import dev.observer.internal.support.AwaitableCounter;
import dev.observer.internal.support.ConfigurationException;
import dev.observer.internal.support.Deadline;
import dev.observer.internal.support.Threads;
import dev.observer.internal.support.Workers;
import java.sql.SQLException;
import java.time.Duration;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * The thread with which an instance stands for election, and relays while it leads. Nothing that it meets ends it: after
 * a failure it goes on from the stored place, as any other instance would.
 */
public final class Relay<P, E> {

    private static final Log LOG = LogFactory.getLog(Relay.class);
    private static final Duration STAND_EVERY = Duration.ofMillis(250);
    private static final Duration FIRST_RETRY = Duration.ofMillis(50);
    private static final Duration LONGEST_RETRY = Duration.ofSeconds(2);
    private static final Duration GRACE = Duration.ofMillis(200);

    private final String source;
    private final Election<P, E> election;
    private final Heartbeats heartbeats;
    private final Duration gatherFor;
    private final AwaitableCounter wakes = new AwaitableCounter();

    private volatile @Nullable Thread thread;
    private volatile @Nullable Term<P, E> term;
    private volatile @Nullable String problem;

    /** Since the relay last got further. To connect again proves nothing: the same transaction may break every term. */
    private int failures;

    private boolean warned;

    /**
     * @param source what is read, for messages: "the binary log"
     * @param gatherFor how long commits gather under load
     */
    public Relay(String source, Election<P, E> election, Heartbeats heartbeats, Duration gatherFor) {
        this.heartbeats = heartbeats;
        this.source = source;
        this.election = election;
        this.gatherFor = gatherFor;
    }

    public synchronized void start(Workers workers) {
        if (thread == null) {
            thread = workers.start("relay", this::run);
        }
    }

    /** It may be started again. */
    public void stop() {
        Thread ending;
        synchronized (this) {
            ending = thread;
            thread = null;
        }
        wakes.advance();
        Term<P, E> current = term;
        if (current != null) {
            current.decoder().close();
        }
        Threads.join(ending, GRACE);
    }

    /** Has it stand for election now, rather than at its next turn. */
    public void wake() {
        wakes.advance();
    }

    public boolean isLeading() {
        return term != null;
    }

    /** What keeps this instance from relaying, in words that hold no row data. A single failure does not count. */
    public @Nullable String problem() {
        return problem;
    }

    private synchronized boolean isWanted() {
        return Thread.currentThread().equals(thread);
    }

    private void run() {
        while (isWanted()) {
            long woken = wakes.count();
            Duration pause = STAND_EVERY;
            try {
                stand();
            } catch (FencedException deposed) {
                LOG.info("This instance no longer relays " + source + ": " + deposed.getMessage());
                countFailure();
            } catch (InterruptedException interrupted) {
                LOG.debug("The relay was interrupted.");
            } catch (SQLException | RuntimeException failure) {
                pause = failed(failure);
            }
            if (isWanted()) {
                wakes.await(woken + 1, Deadline.after(pause));
                Thread.interrupted();
            }
        }
        heartbeats.forget();
        election.withdraw();
    }

    private void stand() throws SQLException, InterruptedException {
        Term<P, E> won = election.tryToLead();
        if (won == null) {
            beat(false);
            return;
        }
        term = won;
        try {
            if (!warned) {
                LOG.info("This instance now relays " + source + ".");
            }
            Batcher<P, E> batcher = new Batcher<>(won, gatherFor);
            while (isWanted()) {
                boolean stored = batcher.step();
                if (batcher.hasStoredChanges()) {
                    recovered();
                }
                beat(stored);
            }
        } finally {
            term = null;
            won.decoder().close();
            won.store().close();
        }
    }

    private void beat(boolean stored) {
        boolean inDoubt = failures > 0;
        if (isWanted() && heartbeats.beat(inDoubt, inDoubt && stored)) {
            recovered();
        }
    }

    private void recovered() {
        if (warned) {
            LOG.info("The trouble with relaying " + source + " is over.");
        }
        if (failures > 0) {
            warned = false;
            failures = 0;
            problem = null;
        }
    }

    private void countFailure() {
        heartbeats.interrupted();
        if (failures++ > 0) {
            problem = source + " cannot be relayed";
        }
    }

    private Duration failed(Exception failure) {
        boolean lasting = failure instanceof ConfigurationException;
        if (isWanted() && (!warned || (lasting && problem == null))) {
            warned = true;
            LOG.warn("Could not relay " + source + ", and will go on from the same place: "
                    + (lasting ? failure.getMessage() : failure));
        }
        long millis = FIRST_RETRY.toMillis() << Math.min(failures, 10);
        countFailure();
        if (failure instanceof ConfigurationException refusal) {
            problem = refusal.problem();
        }
        return Duration.ofMillis(Math.min(millis, LONGEST_RETRY.toMillis()));
    }
}
