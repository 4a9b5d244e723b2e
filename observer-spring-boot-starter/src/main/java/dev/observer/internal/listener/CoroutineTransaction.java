package dev.observer.internal.listener;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import kotlin.coroutines.AbstractCoroutineContextElement;
import kotlin.coroutines.CoroutineContext;
import kotlinx.coroutines.ThreadContextElement;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Takes Spring's transaction from the listener's thread and lends it to whichever thread runs the listener's coroutines, so that a
 * write within {@code withContext(Dispatchers.IO)} is part of it. One thread has it at a time, as its connection requires.
 */
final class CoroutineTransaction extends AbstractCoroutineContextElement
        implements ThreadContextElement<CoroutineTransaction.@Nullable ThreadState>, AutoCloseable {
    private static final CoroutineContext.Key<CoroutineTransaction> KEY = new CoroutineContext.Key<>() {};

    private final ReentrantLock lock = new ReentrantLock();

    /** Null once the listener has returned. */
    private @Nullable ThreadState transaction = ThreadState.take();

    CoroutineTransaction() {
        super(KEY);
    }

    @Override
    @SuppressWarnings("LockNotBeforeTry")
    public @Nullable ThreadState updateThreadContext(CoroutineContext context) {
        lock.lock();
        if (transaction == null || lock.getHoldCount() > 1) {
            return null;
        }
        ThreadState own = ThreadState.take();
        transaction.bind();
        return own;
    }

    @Override
    public void restoreThreadContext(CoroutineContext context, @Nullable ThreadState own) {
        try {
            if (own != null) {
                transaction = ThreadState.take();
                own.bind();
            }
        } finally {
            lock.unlock();
        }
    }

    /** Gives it back to the listener's thread. */
    @Override
    public void close() {
        lock.lock();
        try {
            if (transaction != null) {
                transaction.bind();
            }
            transaction = null;
        } finally {
            lock.unlock();
        }
    }

    /** All that Spring keeps of a transaction in a thread. {@code synchronizations} is null where none may be registered. */
    record ThreadState(
            Map<Object, Object> resources,
            @Nullable List<TransactionSynchronization> synchronizations,
            boolean active,
            @Nullable String name,
            boolean readOnly,
            @Nullable Integer isolation) {

        static ThreadState take() {
            ThreadState state = new ThreadState(
                    new HashMap<>(TransactionSynchronizationManager.getResourceMap()),
                    TransactionSynchronizationManager.isSynchronizationActive()
                            ? TransactionSynchronizationManager.getSynchronizations()
                            : null,
                    TransactionSynchronizationManager.isActualTransactionActive(),
                    TransactionSynchronizationManager.getCurrentTransactionName(),
                    TransactionSynchronizationManager.isCurrentTransactionReadOnly(),
                    TransactionSynchronizationManager.getCurrentTransactionIsolationLevel());
            state.resources.keySet().forEach(TransactionSynchronizationManager::unbindResourceIfPossible);
            TransactionSynchronizationManager.clear();
            return state;
        }

        void bind() {
            resources.forEach(TransactionSynchronizationManager::bindResource);
            if (synchronizations != null) {
                TransactionSynchronizationManager.initSynchronization();
                synchronizations.forEach(TransactionSynchronizationManager::registerSynchronization);
            }
            TransactionSynchronizationManager.setActualTransactionActive(active);
            TransactionSynchronizationManager.setCurrentTransactionName(name);
            TransactionSynchronizationManager.setCurrentTransactionReadOnly(readOnly);
            TransactionSynchronizationManager.setCurrentTransactionIsolationLevel(isolation);
        }
    }
}
