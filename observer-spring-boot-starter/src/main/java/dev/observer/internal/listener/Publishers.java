package dev.observer.internal.listener;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.FlowAdapters;
import org.reactivestreams.Publisher;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.util.ClassUtils;

/** Runs reactive values, such as a {@code Mono}. It needs no reactive library. */
final class Publishers {

    private static final boolean HAS_REACTIVE_STREAMS =
            ClassUtils.isPresent("org.reactivestreams.FlowAdapters", Publishers.class.getClassLoader());

    private Publishers() {}

    static boolean canRun(Class<?> type) {
        return Flow.Publisher.class.isAssignableFrom(type) || (HAS_REACTIVE_STREAMS && ReactiveStreams.knows(type));
    }

    /** Subscribes, and drops the items. The result ends as the publisher does, and cancelling it ends the subscription. */
    static CompletableFuture<?> run(Object value) {
        Flow.Publisher<?> publisher = value instanceof Flow.Publisher<?> own ? own : ReactiveStreams.adapt(value);
        CompletableFuture<Boolean> end = new CompletableFuture<>();
        publisher.subscribe(new Drain(end));
        return end;
    }

    private record Drain(CompletableFuture<Boolean> end) implements Flow.Subscriber<Object> {

        @Override
        @SuppressWarnings("FutureReturnValueIgnored")
        public void onSubscribe(Flow.Subscription subscription) {
            end.whenComplete((completed, failure) -> {
                if (end.isCancelled()) {
                    subscription.cancel();
                }
            });
            subscription.request(Long.MAX_VALUE);
        }

        @Override
        public void onNext(Object item) {
            // A publisher that emits on the listener's own thread never lets that reach the wait.
            if (Thread.currentThread().isInterrupted()) {
                end.cancel(false);
            }
        }

        @Override
        public void onError(Throwable failure) {
            end.completeExceptionally(failure);
        }

        @Override
        public void onComplete() {
            end.complete(true);
        }
    }

    /** Loaded only if the application has that library. */
    private static final class ReactiveStreams {

        static boolean knows(Class<?> type) {
            return Publisher.class.isAssignableFrom(type) || adapter(type) != null;
        }

        static Flow.Publisher<?> adapt(Object value) {
            ReactiveAdapter adapter = value instanceof Publisher<?> ? null : adapter(value.getClass());
            return FlowAdapters.toFlowPublisher(adapter == null ? (Publisher<?>) value : adapter.toPublisher(value));
        }

        private static @Nullable ReactiveAdapter adapter(Class<?> type) {
            return ReactiveAdapterRegistry.getSharedInstance().getAdapter(type);
        }
    }
}
