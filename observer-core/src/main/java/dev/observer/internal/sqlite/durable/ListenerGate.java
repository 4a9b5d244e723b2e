package dev.observer.internal.sqlite.durable;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.sqlite.session.Access;
import dev.observer.internal.state.ListenerTurn;
import dev.observer.internal.support.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Gives the application's transactions priority over those of listeners. SQLite fails a transaction that has read and then
 * writes, if another has the write lock or has committed in between, whatever its busy time-out.
 *
 * <p>So a listener takes the write lock, at its first statement, and commits only while no other connection has a transaction that has read or written. In between,
 * queries pass. A transaction's first statement waits a moment for the listener, and then goes ahead. When the application
 * needs the write lock, the listener yields: its transaction is rolled back, and it is called again later. For that next
 * call the application waits twice as long as the last one took, so that a slow listener gets through too.
 */
public final class ListenerGate {

    private static final Log LOG = LogFactory.getLog(ListenerGate.class);

    private static final long READ_WAIT = Duration.ofMillis(100).toNanos();
    private static final long WRITE_WAIT = Duration.ofSeconds(1).toNanos();
    /** Well below the time for which a pool lets its callers wait. */
    private static final long LONGEST_WAIT = Duration.ofSeconds(10).toNanos();

    private static final long SHORTEST_DRAIN = Duration.ofMillis(20).toNanos();
    private static final long LONGEST_DRAIN = Duration.ofSeconds(2).toNanos();
    private static final long BETWEEN_CHECKS = Duration.ofMillis(100).toNanos();

    private final ReentrantLock lock = new ReentrantLock();
    private final Condition changed = lock.newCondition();
    /** The application's connections whose transactions a listener's commit would fail. */
    private final Set<Client> active = new HashSet<>();
    /** The first has the turn. */
    private final Deque<Turn> turns = new ArrayDeque<>();
    /** By consumer, how long the application waits for one that has had to yield. */
    private final Map<String, Long> timeouts = new HashMap<>();

    private int waiting;

    private enum State {
        QUEUED,
        WRITING,
        COMMITTING,
        YIELDING,
        ENDED
    }

    /** {@code rollBack} ends the connection's transaction from another thread. */
    Client client(Runnable rollBack) {
        return new Client(rollBack);
    }

    /** Waits for the other listeners. That is before it borrows a connection, so that together they hold only one. */
    public ListenerTurn awaitTurn(String consumer, BooleanSupplier mayRun) {
        Turn turn = new Turn(consumer, mayRun);
        lock.lock();
        try {
            turns.add(turn);
            await(() -> turn.equals(turns.peek()) || !mayRun.getAsBoolean(), Long.MAX_VALUE);
            if (!turn.equals(turns.peek())) {
                turn.giveUp();
            }
            return turn;
        } finally {
            lock.unlock();
        }
    }

    /** With the lock held. As in SQLite's own wait, an interrupt is left for later. */
    private boolean await(BooleanSupplier condition, long nanos) {
        boolean interrupted = false;
        Deadline deadline = Deadline.after(Duration.ofNanos(nanos));
        while (!condition.getAsBoolean() && !deadline.hasPassed()) {
            try {
                changed.awaitNanos(Math.min(BETWEEN_CHECKS, deadline.nanosLeft()));
            } catch (InterruptedException forLater) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return condition.getAsBoolean();
    }

    /** One physical connection. */
    final class Client {
        private final Runnable rollBack;
        private volatile boolean entered;
        private volatile @Nullable Turn own;
        private long since;

        private Client(Runnable rollBack) {
            this.rollBack = rollBack;
        }

        /**
         * Waits until a call may be made. Returns the turn, if the call is part of a listener's transaction.
         *
         * @param mayWrite whether it is in a transaction that is not declared read-only
         * @param harmless whether no listener's commit can fail it, or be failed by it
         */
        @Nullable
        Turn enter(Access access, boolean mayWrite, boolean harmless) throws SQLException {
            Turn mine = own;
            if (mine == null && access != Access.WRITE && (access != Access.READ || entered || harmless)) {
                return null;
            }
            lock.lock();
            try {
                Turn turn = turns.peek();
                if (mine != null) {
                    mine.admit(access);
                } else if (turn == null || !turn.thread.equals(Thread.currentThread())) {
                    admit(access == Access.WRITE, mayWrite);
                } else if (turn.client == null && (turn.binding || access == Access.WRITE)) {
                    // Under transaction_mode=IMMEDIATE the transaction manager's BEGIN is already a write.
                    turn.client = this;
                    own = turn;
                    turn.admit(turn.binding ? Access.NONE : access);
                } else if (access == Access.WRITE && turn.state == State.WRITING) {
                    throw new SQLException(
                            "A listener writes on a second connection while its transaction has SQLite's one write lock."
                                    + " Write in that transaction: use no REQUIRES_NEW, and have JPA generate ids with GenerationType.IDENTITY.");
                }
                // Other calls on a second connection of the listener's pass, since it must not wait for its first.
                return own;
            } finally {
                lock.unlock();
            }
        }

        private void admit(boolean writes, boolean mayWrite) {
            waiting++;
            try {
                for (Turn turn = turns.peek(); turn != null; turn = turns.peek()) {
                    long wait = turn.delayOf(entered, writes, mayWrite);
                    if (wait > 0) {
                        Turn current = turn;
                        await(
                                () -> !current.equals(turns.peek()) || current.delayOf(entered, writes, mayWrite) <= 0,
                                wait);
                    } else if (writes && turn.state == State.WRITING) {
                        turn.preempt();
                    } else {
                        break;
                    }
                }
                if (active.add(this)) {
                    since = System.nanoTime();
                    entered = true;
                }
            } finally {
                waiting--;
                changed.signalAll();
            }
        }

        /** It has no transaction that has read or written. */
        void leave() {
            if (entered) {
                lock.lock();
                try {
                    entered = false;
                    active.remove(this);
                    changed.signalAll();
                } finally {
                    lock.unlock();
                }
            }
        }

        void released() {
            Turn mine = own;
            if (mine != null) {
                mine.close();
            }
            leave();
        }

        boolean isYielding() {
            Turn mine = own;
            return mine != null && mine.yielded;
        }
    }

    /** One listener's transaction. */
    final class Turn implements ListenerTurn {
        private final Thread thread = Thread.currentThread();
        private final String consumer;
        private final BooleanSupplier mayRun;

        private State state = State.QUEUED;
        private @Nullable Client client;
        private boolean binding;
        private boolean draining;
        private boolean needsLock;
        private long began;
        private long timeout;
        /** How long the listener took, without the wait for its commit. */
        private long took;

        private volatile boolean yielded;
        private volatile boolean rolledBack;

        private Turn(String consumer, BooleanSupplier mayRun) {
            this.consumer = consumer;
            this.mayRun = mayRun;
        }

        /** What was read so far must not pin a snapshot. The query shows which physical connection is the listener's. */
        @Override
        public void begin(Connection connection) throws SQLException {
            if (client == null) {
                connection.commit();
                binding = true;
                Fragment.of("SELECT 1").query(connection, row -> true);
            }
        }

        private void admit(Access access) {
            if (state == State.QUEUED && (access == Access.READ || access == Access.WRITE)) {
                beginWriting();
            } else if (state == State.WRITING && access == Access.COMMIT) {
                beginCommit();
            }
        }

        private void beginWriting() {
            // Those who waited for the last listener go first.
            await(() -> waiting == 0, BETWEEN_CHECKS);
            if (awaitIdle()) {
                state = State.WRITING;
                began = System.nanoTime();
                timeout = timeouts.getOrDefault(consumer, 0L);
                needsLock = true;
            } else {
                giveUp();
            }
        }

        /** True once, when the listener may begin to write. */
        boolean takeLock() {
            boolean needed = needsLock;
            needsLock = false;
            return needed;
        }

        /** How many nanoseconds a call of the application's has yet to wait. */
        private long delayOf(boolean hasRead, boolean writes, boolean mayWrite) {
            if (state == State.COMMITTING || (state == State.YIELDING && writes) || (draining && !hasRead)) {
                return Long.MAX_VALUE;
            }
            return state != State.WRITING || hasRead || !(writes || mayWrite)
                    ? 0
                    : began + Math.max(timeout, writes ? WRITE_WAIT : READ_WAIT) - System.nanoTime();
        }

        /**
         * Transactions that always overlap leave no idle moment, so new ones are held back now and then. That is of no use
         * beside one that has been open for longer than they would wait.
         */
        private boolean awaitIdle() {
            State before = state;

            BooleanSupplier over = () -> active.isEmpty() || state != before || !mayRun.getAsBoolean();
            for (long drain = SHORTEST_DRAIN; !over.getAsBoolean(); drain = Math.min(2 * drain, LONGEST_DRAIN)) {
                long oldest = System.nanoTime() - drain;
                draining = active.stream().allMatch(other -> other.since - oldest > 0);
                await(over, drain);
                draining = false;
                changed.signalAll();
                await(over, 2 * drain);
            }
            return active.isEmpty() && state == before;
        }

        private void beginCommit() {
            took = System.nanoTime() - began;
            if (awaitIdle()) {
                state = State.COMMITTING;
            } else if (state == State.WRITING) {
                preempt();
            }
        }

        /** The gate's lock is given up meanwhile, since the listener may be in a long statement. */
        private void preempt() {
            state = State.YIELDING;
            yielded = true;
            Client listeners = requireNonNull(client);
            lock.unlock();
            try {
                listeners.rollBack.run();
            } finally {
                lock.lock();
                giveUp();
            }
        }

        private void giveUp() {
            yielded = true;
            pass();
        }

        private void pass() {
            state = State.ENDED;
            turns.remove(this);
            changed.signalAll();
        }

        void rolledBack() {
            rolledBack = true;
        }

        void requireIntact() throws SQLException {
            if (yielded || rolledBack) {
                throw new SQLException(
                        yielded
                                ? "The listener's transaction was rolled back to let the application write. The listener will be called again."
                                : "An earlier error has rolled the listener's transaction back. Let that error propagate.",
                        "25000");
            }
        }

        /** Its transaction has ended, and the connection is like any other again. */
        @Override
        public void close() {
            lock.lock();
            try {
                if (client != null && equals(client.own)) {
                    client.own = null;
                    remember(took > 0 ? took : System.nanoTime() - began);
                }
                pass();
            } finally {
                lock.unlock();
            }
        }

        private void remember(long nanos) {
            if (yielded && timeout >= WRITE_WAIT) {
                LOG.warn("Durable consumer \"" + consumer + "\" has kept a writer waiting for "
                        + Duration.ofNanos(timeout).toMillis() + "ms, so it is rolled back and called again."
                        + " Do slow work before its first statement, and wait for no other thread's write after it.");
            }
            if (began != 0) {
                timeouts.put(consumer, yielded ? Math.min(LONGEST_WAIT, Math.max(timeout, 2 * nanos)) : timeout / 2);
            }
        }

        @Override
        public boolean hasYielded() {
            return yielded;
        }

        @Override
        public boolean isTooSlow() {
            return yielded && timeout == LONGEST_WAIT && (took == 0 || took >= LONGEST_WAIT);
        }
    }
}
