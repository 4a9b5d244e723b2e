package dev.observer.internal.codec;

import dev.observer.internal.messaging.Tracing;
import io.micrometer.tracing.Span;
import io.micrometer.tracing.TraceContext;
import io.micrometer.tracing.Tracer;
import io.micrometer.tracing.propagation.Propagator;
import java.util.HashMap;
import java.util.Map;
import org.springframework.beans.factory.BeanFactory;

/** Carries traces in the headers that the application's propagator would send over HTTP. */
record MicrometerTracing(Tracer tracer, Propagator propagator) implements Tracing {
    static Tracing of(BeanFactory beans) {
        Tracer tracer = beans.getBeanProvider(Tracer.class).getIfUnique();
        Propagator propagator = beans.getBeanProvider(Propagator.class).getIfUnique();
        return tracer == null || propagator == null ? Tracing.NONE : new MicrometerTracing(tracer, propagator);
    }

    @Override
    public Map<String, String> current() {
        Map<String, String> headers = new HashMap<>();
        TraceContext context = tracer.currentTraceContext().context();
        if (context != null) {
            propagator.inject(context, headers, (carrier, key, value) -> headers.put(key, value));
        }
        return headers;
    }

    @Override
    public void continuing(Map<String, String> trace, String name, Runnable work) {
        if (trace.isEmpty()) {
            work.run();
            return;
        }
        Span span = propagator
                .extract(trace, (carrier, key) -> trace.get(key))
                .name(name)
                .kind(Span.Kind.CONSUMER)
                .start();
        try (Tracer.SpanInScope ignored = tracer.withSpan(span)) {
            work.run();
        } catch (RuntimeException | Error failure) {
            span.error(failure);
            throw failure;
        } finally {
            span.end();
        }
    }
}
