package dev.observer.internal.listener;

import dev.observer.internal.support.ConfigurationException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.BaseStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** The values by which a listener method can return before its work is done. */
final class ReturnValues {
    private static final List<Class<?>> LAZY_TYPES =
            List.of(BaseStream.class, Callable.class, Supplier.class, Runnable.class);
    private static final List<String> LAZY_LIBRARIES = List.of(
            "org.reactivestreams.Publisher",
            "io.reactivex.rxjava3.core.",
            "io.reactivex.Completable",
            "io.reactivex.Maybe",
            "io.reactivex.Observable",
            "io.reactivex.Single",
            "rx.Completable",
            "rx.Observable",
            "rx.Single",
            "io.smallrye.mutiny.Uni",
            "kotlinx.coroutines.flow.",
            "kotlin.sequences.",
            "kotlin.jvm.functions.",
            "org.springframework.web.context.request.async.WebAsyncTask");

    /** Work that is under way, but whose end cannot be waited for. */
    private static final List<String> DETACHED = List.of(
            "reactor.core.Disposable",
            "io.reactivex.",
            "io.smallrye.mutiny.",
            "io.vertx.core.Future",
            "kotlinx.coroutines.",
            "org.springframework.web.context.request.async.");

    private enum Kind {
        PLAIN,
        FUTURE,
        PUBLISHER,
        DETACHED,
        LAZY
    }

    private static final ClassValue<Kind> KINDS = new ClassValue<>() {
        @Override
        protected Kind computeValue(Class<?> type) {
            if (CompletionStage.class.isAssignableFrom(type) || Future.class.isAssignableFrom(type)) {
                return Kind.FUTURE;
            }
            if (Publishers.canRun(type)) {
                return Kind.PUBLISHER;
            }
            if (Thread.class.isAssignableFrom(type) || (isAmong(DETACHED, type) && !isAmong(LAZY_LIBRARIES, type))) {
                return Kind.DETACHED;
            }
            return isAmong(LAZY_LIBRARIES, type) || LAZY_TYPES.stream().anyMatch(lazy -> lazy.isAssignableFrom(type))
                    ? Kind.LAZY
                    : Kind.PLAIN;
        }
    };

    private ReturnValues() {}

    /** Refuses a type that stands for work which nobody would start, or which a durable listener could not wait for. */
    static void requireSupported(Method method, Class<?> type, boolean durable) {
        Kind kind = KINDS.get(type);
        if (kind == Kind.LAZY || (kind == Kind.DETACHED && durable)) {
            throw new ConfigurationException(
                    "Listener method " + ChangeListenerMethod.describe(method) + " returns a " + type.getName()
                            + ", which Observer can neither run nor wait for, so the event would count as handled without that work.",
                    "Do the work in the method and return nothing, or return a CompletionStage or a Publisher such as Mono.");
        }
    }

    private static boolean isAmong(List<String> prefixes, Class<?> type) {
        return supertypes(type).anyMatch(known -> prefixes.stream().anyMatch(known.getName()::startsWith));
    }

    private static Stream<Class<?>> supertypes(@Nullable Class<?> type) {
        return type == null
                ? Stream.empty()
                : Stream.concat(
                        Stream.of(type),
                        Stream.concat(Stream.of(type.getSuperclass()), Stream.of(type.getInterfaces()))
                                .flatMap(ReturnValues::supertypes));
    }

    /**
     * Runs a publisher to its end, and throws its failure as if the method had. A future runs by itself, so only a
     * durable listener waits for one.
     */
    static void await(Method method, @Nullable Object returned, boolean durable) {
        if (returned == null) {
            return;
        }
        // The declared type may be as wide as Object.
        requireSupported(method, returned.getClass(), durable);
        if (KINDS.get(returned.getClass()) == Kind.PUBLISHER) {
            Future<?> end = Publishers.run(returned);
            try {
                await(end);
            } finally {
                end.cancel(false);
            }
        } else if (durable && returned instanceof CompletionStage<?> stage) {
            await(stage.toCompletableFuture());
        } else if (durable && returned instanceof Future<?> future) {
            await(future);
        }
    }

    private static void await(Future<?> future) {
        try {
            future.get();
        } catch (ExecutionException failure) {
            ReflectionUtils.rethrowRuntimeException(failure.getCause() == null ? failure : failure.getCause());
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while waiting for a listener's result", interrupted);
        }
    }
}
