package dev.observer.internal.delivery;

import dev.observer.DatabaseEvent;
import dev.observer.Operation;
import dev.observer.RowChange;

/** Times a live listener. All that it does for one transaction counts as one call, and one that it receives nothing of as none. */
final class TimedListener implements Listener {

    private final Listener listener;
    private final Calls.Timer timer;
    private boolean inTransaction;
    private boolean mayHoldBack;

    TimedListener(Listener listener, Calls.Timer timer) {
        this.listener = listener;
        this.timer = timer;
    }

    @Override
    public void on(DatabaseEvent event) {
        if (!inTransaction) {
            timer.countOne();
        }
        inTransaction = true;
        mayHoldBack = true;
        try (Calls.Call ignored = timer.resume()) {
            listener.on(event);
        }
    }

    @Override
    public boolean wants(RowChange change) {
        return listener.wants(change);
    }

    @Override
    public boolean hears(Operation operation) {
        return listener.hears(operation);
    }

    @Override
    public boolean isCalledWith(RowChange change) {
        return listener.isCalledWith(change);
    }

    @Override
    public boolean coalesces() {
        return listener.coalesces();
    }

    @Override
    public void transactionEnded() {
        try (Calls.Call ignored = inTransaction ? timer.resume() : null) {
            inTransaction = false;
            listener.transactionEnded();
        }
    }

    @Override
    public void flush() {
        try (Calls.Call ignored = mayHoldBack ? timer.resume() : null) {
            mayHoldBack = false;
            listener.flush();
        }
    }

    @Override
    public String toString() {
        return listener.toString();
    }
}
