package dev.observer.internal.messaging;

import dev.observer.internal.jdbc.TransactionTracker;
import dev.observer.internal.schema.MessageTable;
import dev.observer.messaging.Inbox;
import dev.observer.messaging.Outbox;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * An outbox and an inbox for tests. They refuse what the real ones refuse, follow the caller's transaction, and call no
 * listener.
 */
public final class MemoryMessages {

    private static final Log LOG = LogFactory.getLog(MemoryMessages.class);

    private final MessageFormat format;

    /** The committed ones are in the order of their commits. */
    private final List<Stored> all = new ArrayList<>();

    private final List<Stored> recorded = new ArrayList<>();

    /** The open transactions that Spring does not know. */
    private final Map<TransactionTracker, Open> plain = new HashMap<>();

    /** Its transaction is null once it has committed. */
    private record Stored(
            MessageTable table,
            Message message,
            Object content,
            @Nullable Open transaction) {}

    private record Pending(
            String key,
            String type,
            Inbox.State state,
            int attempts,
            @Nullable String error,
            Instant acceptedAt) implements Inbox.Receipt {}

    public MemoryMessages(MessageFormat format) {
        this.format = format;
    }

    public Outbox outbox() {
        return new MemoryOutbox();
    }

    public Inbox inbox() {
        return new MemoryInbox();
    }

    /** The outbox's messages that have been committed since the recording began. */
    public synchronized <T> List<T> published(Class<T> type) {
        Open current = current();
        if (current != null
                && all.stream()
                        .anyMatch(stored -> current.equals(stored.transaction())
                                && stored.table() != MessageTable.INBOX
                                && type.isInstance(stored.content()))) {
            LOG.warn("A " + type.getSimpleName()
                    + " is not among the published messages, since its transaction is still open."
                    + " If that is the test's, call TestTransaction.flagForCommit() and TestTransaction.end() first,"
                    + " or annotate the test @Transactional(propagation = NOT_SUPPORTED).");
        }
        return recorded.stream()
                .map(Stored::content)
                .filter(type::isInstance)
                .map(type::cast)
                .toList();
    }

    /** Begins the recording anew. Latest values and the inbox's keys stay. */
    public synchronized void forgetPublished() {
        recorded.clear();
    }

    /** Forgets all that is committed. */
    public synchronized void clear() {
        all.removeIf(stored -> stored.transaction() == null);
        recorded.clear();
    }

    private synchronized boolean store(MessageTable table, @Nullable String key, Object content) {
        Message message = table == MessageTable.LATEST && key != null
                ? format.writeLatest(key, content)
                : format.write(key, content);
        if (table == MessageTable.INBOX && key != null && all.stream().anyMatch(under(table, key))) {
            return false;
        }
        add(new Stored(table, message, content, join()));
        return true;
    }

    private @Nullable Open join() {
        if (inSpringTransaction()) {
            Open transaction = current();
            if (transaction == null) {
                transaction = new Open();
                TransactionSynchronizationManager.registerSynchronization(transaction);
            }
            return transaction;
        }
        TransactionTracker tracker = PlainTransactions.toWriteIn(any -> true);
        return tracker == null
                ? null
                : plain.computeIfAbsent(tracker, unknown -> {
                    Open transaction = new Open();
                    tracker.register(transaction);
                    return transaction;
                });
    }

    private static boolean inSpringTransaction() {
        return TransactionSynchronizationManager.isActualTransactionActive()
                && TransactionSynchronizationManager.isSynchronizationActive();
    }

    private void add(Stored stored) {
        all.add(stored);
        if (stored.transaction() == null && stored.table() != MessageTable.INBOX) {
            recorded.add(stored);
        }
    }

    /** The newest that the caller can see: its own transaction's, or else a committed one. */
    private synchronized Optional<Stored> newest(MessageTable table, String key) {
        Open current = current();
        List<Stored> found =
                all.stream().filter(under(table, MessageFormat.checked(key))).toList();
        return found.stream()
                .filter(stored -> current != null && current.equals(stored.transaction()))
                .reduce((older, newer) -> newer)
                .or(() -> found.stream()
                        .filter(stored -> stored.transaction() == null)
                        .reduce((older, newer) -> newer));
    }

    private static Predicate<Stored> under(MessageTable table, String key) {
        return stored -> stored.table() == table && key.equals(stored.message().key());
    }

    private @Nullable Open current() {
        if (!inSpringTransaction()) {
            TransactionTracker tracker = PlainTransactions.toReadIn(plain::containsKey);
            return tracker == null ? null : plain.get(tracker);
        }
        return TransactionSynchronizationManager.getSynchronizations().stream()
                .filter(Open.class::isInstance)
                .map(Open.class::cast)
                .filter(open -> open.owner().equals(this))
                .findFirst()
                .orElse(null);
    }

    /** A transaction that has stored something. */
    private final class Open implements TransactionSynchronization {

        /** How many messages it had at each savepoint. */
        private final IdentityHashMap<Object, Integer> savepoints = new IdentityHashMap<>();

        MemoryMessages owner() {
            return MemoryMessages.this;
        }

        @Override
        public void savepoint(Object savepoint) {
            savepoints.put(savepoint, own().size());
        }

        // An unknown savepoint is older than the first message.
        @Override
        public void savepointRollback(Object savepoint) {
            synchronized (MemoryMessages.this) {
                own().stream().skip(savepoints.getOrDefault(savepoint, 0)).forEach(all::remove);
            }
        }

        @Override
        public void afterCompletion(int status) {
            synchronized (MemoryMessages.this) {
                plain.values().remove(this);
                for (Stored stored : own()) {
                    all.remove(stored);
                    if (status == STATUS_COMMITTED) {
                        add(new Stored(stored.table(), stored.message(), stored.content(), null));
                    }
                }
            }
        }

        private List<Stored> own() {
            synchronized (MemoryMessages.this) {
                return all.stream()
                        .filter(stored -> equals(stored.transaction()))
                        .toList();
            }
        }
    }

    private final class MemoryOutbox implements Outbox {

        @Override
        public void publish(Object message) {
            store(MessageTable.OUTBOX, null, message);
        }

        @Override
        public void publish(String key, Object message) {
            store(MessageTable.OUTBOX, MessageFormat.checked(key), message);
        }

        @Override
        public void publishLatest(String key, Object message) {
            store(MessageTable.LATEST, MessageFormat.checked(key), message);
        }

        @Override
        public <T> Optional<T> latest(String key, Class<T> type) {
            return newest(MessageTable.LATEST, key)
                    .map(Stored::content)
                    .filter(type::isInstance)
                    .map(type::cast);
        }
    }

    private final class MemoryInbox implements Inbox {

        @Override
        public boolean accept(String idempotencyKey, Object message) {
            return store(MessageTable.INBOX, MessageFormat.checked(idempotencyKey), message);
        }

        @Override
        public Optional<Receipt> find(String idempotencyKey) {
            return newest(MessageTable.INBOX, idempotencyKey)
                    .map(Stored::message)
                    .map(message ->
                            new Pending(idempotencyKey, message.type(), State.PENDING, 0, null, message.storedAt()));
        }

        /** Nothing handles a message, so none fails. */
        @Override
        public List<Receipt> failed() {
            return List.of();
        }

        @Override
        public boolean retry(String idempotencyKey) {
            return find(idempotencyKey).isPresent();
        }
    }
}
