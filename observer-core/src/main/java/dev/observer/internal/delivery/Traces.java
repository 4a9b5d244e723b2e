package dev.observer.internal.delivery;

import dev.observer.internal.entry.Contexts;

/** Carries a writer's trace to listeners. It is stored as one value of the change's context, which listeners are not shown. */
public interface Traces {

    String KEY = Contexts.TRACE;

    Traces NONE = (trace, name, work) -> work.run();

    /** Runs the work in a span of the stored trace. */
    void continuing(String trace, String name, Runnable work);
}
