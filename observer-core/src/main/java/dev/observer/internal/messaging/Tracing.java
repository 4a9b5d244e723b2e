package dev.observer.internal.messaging;

import java.util.Map;

/** Carries a trace from where a message is stored to where it is handled. */
public interface Tracing {
    Tracing NONE = new Tracing() {
        @Override
        public Map<String, String> current() {
            return Map.of();
        }

        @Override
        public void continuing(Map<String, String> trace, String name, Runnable work) {
            work.run();
        }
    };

    Map<String, String> current();

    void continuing(Map<String, String> trace, String name, Runnable work);
}
