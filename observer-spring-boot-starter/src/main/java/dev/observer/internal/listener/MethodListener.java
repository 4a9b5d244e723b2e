package dev.observer.internal.listener;

import dev.observer.ChangeSet;
import dev.observer.DatabaseEvent;
import dev.observer.Operation;
import dev.observer.RowChange;
import dev.observer.internal.delivery.Listener;
import java.util.ArrayList;
import java.util.List;

/** Turns the stream of events into the calls that a method's signature asks for. */
abstract class MethodListener implements Listener {

    final ChangeListenerMethod method;

    MethodListener(ChangeListenerMethod method) {
        this.method = method;
    }

    @Override
    public boolean wants(RowChange change) {
        return method.passesFilters(change);
    }

    @Override
    public boolean hears(Operation operation) {
        return method.isToldOfMissed(operation);
    }

    @Override
    public boolean isCalledWith(RowChange change) {
        return method.takes(RowChange.class);
    }

    @Override
    public boolean coalesces() {
        return method.coalesces();
    }

    @Override
    public String toString() {
        return method.toString();
    }

    static final class OfEvents extends MethodListener {

        private final Class<?> type;

        OfEvents(ChangeListenerMethod method, Class<?> type) {
            super(method);
            this.type = type;
        }

        @Override
        public void on(DatabaseEvent published) {
            DatabaseEvent event = type.isInstance(published) ? method.narrow(published) : null;
            if (event != null && method.passesCondition(event)) {
                method.invoke(method.argument(event));
            }
        }
    }

    static final class OfLists extends MethodListener {

        private final int maxBatchSize;
        private final List<Object> batch = new ArrayList<>();

        OfLists(ChangeListenerMethod method, int maxBatchSize) {
            super(method);
            this.maxBatchSize = maxBatchSize;
        }

        @Override
        public void on(DatabaseEvent event) {
            if (method.narrow(event) instanceof RowChange change && method.passesCondition(change)) {
                batch.add(method.argument(change));
            }
            if (batch.size() >= maxBatchSize) {
                flush();
            }
        }

        @Override
        public void flush() {
            if (!batch.isEmpty()) {
                List<Object> changes = List.copyOf(batch);
                batch.clear();
                method.invoke(changes);
            }
        }
    }

    static final class OfNothing extends MethodListener {

        private boolean due;

        OfNothing(ChangeListenerMethod method) {
            super(method);
        }

        @Override
        public void on(DatabaseEvent event) {
            due = due || (event instanceof RowChange ? method.passesCondition(event) : !(event instanceof ChangeSet));
        }

        @Override
        public void transactionEnded() {
            if (due) {
                due = false;
                method.invoke();
            }
        }
    }
}
