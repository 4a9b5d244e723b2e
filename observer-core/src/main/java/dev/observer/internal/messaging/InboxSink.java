package dev.observer.internal.messaging;

import dev.observer.internal.config.Retry;
import dev.observer.internal.delivery.Calls;
import dev.observer.internal.delivery.Concurrency;
import dev.observer.internal.durable.DatabaseUnavailableException;
import dev.observer.internal.durable.ListenerContext;
import dev.observer.internal.durable.RestartOrPause;
import dev.observer.internal.durable.Sink;
import dev.observer.internal.durable.SinkContext;
import dev.observer.internal.durable.listener.KeyedCalls;
import dev.observer.internal.durable.listener.Transactions;
import dev.observer.internal.durable.listener.YieldedException;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.state.InboxTable;
import dev.observer.internal.state.InboxTable.Pending;
import dev.observer.internal.state.StaleTables;
import dev.observer.internal.support.Deadline;
import java.lang.reflect.UndeclaredThrowableException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** The inbox as a durable consumer. The log only wakes it: each message's state is in its own row, so none waits for another. */
final class InboxSink implements Sink {
    private static final Log LOG = LogFactory.getLog(InboxSink.class);
    private static final int AT_ONCE = 50;

    /** After this long it looks again for what is due, however many messages it has in hand. */
    private static final Duration ROUND = Duration.ofMillis(200);

    private static final Duration WHILE_LOCKED = Duration.ofMillis(50);

    private final Receivers receivers;
    private final Transactions transactions;
    private final Retry retry;

    private final Concurrency concurrency;
    private @Nullable KeyedCalls<Pending> calls;
    private boolean handedOut;

    /** The keys that could not be completed, each with the time of its next try. */
    private final Map<String, Deadline> postponed = new ConcurrentHashMap<>();

    InboxSink(Receivers receivers, Transactions transactions, Retry retry, Concurrency concurrency) {
        this.concurrency = concurrency;
        this.receivers = receivers;
        this.transactions = transactions;
        this.retry = retry;
    }

    @Override
    public void prepare(SinkContext context) throws SQLException {
        ListenerContext session = context.forListener();
        InboxTable table = session.storage().inbox();
        long began = System.currentTimeMillis();
        while (true) {
            // Taken before the table is read, so that no row is read as it was before a call that has ended since.
            Set<String> except = new HashSet<>();
            if (calls != null) {
                calls.unfinished().forEach(inHand -> except.add(inHand.key()));
            }
            postponed.values().removeIf(Deadline::hasPassed);
            except.addAll(postponed.keySet());
            List<Pending> fresh = without(except, table.fresh(AT_ONCE + except.size()));
            List<Pending> retries = without(except, table.retries(AT_ONCE + except.size()));
            // Only what was due at the start counts here, so that failing messages cannot keep it for ever.
            boolean done =
                    fresh.isEmpty() && (retries.isEmpty() || retries.get(0).dueAt() > began);
            if (done && postponed.isEmpty()) {
                retries.stream()
                        .findFirst()
                        .ifPresent(next ->
                                session.turnAgainWithin(Duration.ofMillis(next.dueAt() - System.currentTimeMillis())));
                return;
            }
            session.checkNow();
            Deadline round = Deadline.after(ROUND);
            List<Pending> due = alternate(
                    retries.stream()
                            .filter(next -> next.dueAt() <= Math.max(began, System.currentTimeMillis()))
                            .toList(),
                    fresh);
            for (int i = 0; i < due.size() && (i < 2 || !round.hasPassed()); i++) {
                session.check();
                start(due.get(i), session);
            }
            if (due.isEmpty()) {
                LockSupport.parkNanos(WHILE_LOCKED.toNanos() / 2);
            }
        }
    }

    private void start(Pending pending, ListenerContext session) throws SQLException {
        Concurrency possible = concurrency.atMost(session.storage().state().mostWriters());
        if (possible.calls() == 1) {
            handle(pending, session);
            return;
        }
        KeyedCalls<Pending> workers = calls != null
                ? calls
                : new KeyedCalls<>(
                        Messaging.INBOX, possible, 1, one -> failureOf(one.get(0), session), session::mayCall);
        calls = workers;
        while (!workers.hasRoom(2 * possible.calls(), Long.MAX_VALUE)) {
            awaitCall(workers, session);
        }
        workers.add(pending, Set.of(), 0);
        handedOut = true;
    }

    /** A listener's failure is stored with its message, so any that is left is the database's. */
    private @Nullable Throwable failureOf(Pending pending, ListenerContext session) {
        try {
            handle(pending, session);
            return null;
        } catch (SQLException failure) {
            return new DatabaseUnavailableException("store a message's failure", failure);
        } catch (RuntimeException failure) {
            return failure;
        }
    }

    private static void awaitCall(KeyedCalls<Pending> workers, ListenerContext session) throws SQLException {
        session.check();
        workers.nextFailure().ifPresent(call -> ReflectionUtils.rethrowRuntimeException(call.failure()));
        workers.await(Duration.ofMillis(20));
    }

    /** After any call it takes another turn, since the message may have become due for a retry. */
    @Override
    public boolean awaitIdle(SinkContext context, long signalCount) throws SQLException {
        ListenerContext session = context.forListener();
        KeyedCalls<Pending> workers = calls;
        if (workers == null || !handedOut) {
            return Sink.super.awaitIdle(session, signalCount);
        }
        for (Deadline round = Deadline.after(ROUND);
                workers.isBusy()
                        && !round.hasPassed()
                        && session.storage().log().commitSignal().count() == signalCount; ) {
            awaitCall(workers, session);
        }
        handedOut = workers.isBusy();
        return false;
    }

    private static List<Pending> without(Set<String> keys, List<Pending> messages) {
        return messages.stream().filter(next -> !keys.contains(next.key())).toList();
    }

    /** Retries and new messages take turns, so that neither kind can starve the other. */
    private static List<Pending> alternate(List<Pending> retries, List<Pending> fresh) {
        return IntStream.range(0, AT_ONCE)
                .boxed()
                .flatMap(i -> Stream.of(retries, fresh)
                        .filter(list -> i < list.size())
                        .map(list -> list.get(i)))
                .toList();
    }

    @Override
    public boolean isWorkerThread() {
        return KeyedCalls.isWorkerThread();
    }

    @Override
    public boolean timesItsCalls() {
        return true;
    }

    private void handle(Pending pending, ListenerContext session) throws SQLException {
        InboxTable table = session.storage().inbox();
        if (table.isLocked(pending.key())) {
            postponed.put(pending.key(), Deadline.after(WHILE_LOCKED));
            return;
        }
        InboxRow row = new InboxRow(table, pending.key());
        try (Calls.Call call = session.beginCall()) {
            transactions.run(
                    session,
                    row::read,
                    messages ->
                            messages.forEach(message -> receivers.of(message).forEach(receiver -> {
                                session.proceed(call);
                                receivers.call(receiver, message);
                            })),
                    row::complete);
        } catch (InboxRow.NotCompletedException rolledBack) {
            postponed.put(pending.key(), Deadline.after(WHILE_LOCKED));
        } catch (YieldedException again) {
            LOG.debug("An inbox message is handled again, since the application had to write first.");
        } catch (RestartOrPause | DatabaseUnavailableException notTheListeners) {
            throw notTheListeners;
        } catch (RuntimeException | Error thrown) {
            Thread.interrupted();
            // A call that shutdown has cut off is no failed attempt.
            if (!session.mayCall()) {
                throw RestartOrPause.restart();
            }
            Throwable failure = thrown instanceof UndeclaredThrowableException && thrown.getCause() != null
                    ? thrown.getCause()
                    : thrown;
            int attempts = pending.attempts() + 1;
            boolean givenUp = retry.givesUp(failure, attempts);
            Duration delay = retry.delayAfter(attempts);
            LOG.warn(
                    "An inbox message failed, and "
                            + (givenUp
                                    ? "is given up: see Inbox.failed(), or the dead letters of \"inbox\"."
                                    : "is tried again in " + delay.toMillis() + "ms."),
                    failure);
            session.countFailure();
            if (givenUp) {
                table.giveUp(pending.key(), attempts, failure.toString());
            } else {
                table.tryAgainAt(
                        System.currentTimeMillis() + delay.toMillis(), pending.key(), attempts, failure.toString());
            }
        }
    }

    /** The table is all that it goes by, so there is nothing to send. */
    @Override
    public void repair(SinkContext session) throws SQLException {
        session.repaired(session.bookmark(), StaleTables.NONE);
    }

    @Override
    public void accept(List<Chunk> chunks, SinkContext session) throws SQLException {
        prepare(session);
        session.advance(LogPosition.after(chunks.get(chunks.size() - 1)));
    }

    @Override
    public String describe(Throwable failure) {
        return failure instanceof SQLException own
                ? DataSources.describe(own)
                : failure.getClass().getName();
    }

    @Override
    public void reset() {
        if (calls != null) {
            calls.close();
        }
        calls = null;
    }
}
