package dev.observer.internal.engine;

import dev.observer.ChangeContextProvider;
import dev.observer.internal.delivery.Traces;
import dev.observer.internal.dialect.Pairs;
import dev.observer.internal.messaging.Tracing;
import java.util.Map;

/** Stores the writer's trace with its changes, and continues it for their listeners. */
record ChangeTraces(Tracing tracing) implements Traces, ChangeContextProvider {

    @Override
    public Map<String, String> values() {
        Map<String, String> headers = tracing.current();
        return headers.isEmpty() ? Map.of() : Map.of(KEY, Pairs.encode(headers));
    }

    @Override
    public void continuing(String trace, String name, Runnable work) {
        tracing.continuing(Pairs.decode(trace), name, work);
    }
}
