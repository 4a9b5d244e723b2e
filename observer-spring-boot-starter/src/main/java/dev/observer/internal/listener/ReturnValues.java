package dev.observer.internal.listener;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.BaseStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** The values by which a listener method can return before its work is done. */
final class ReturnValues {
    private static final List<Class<?>> LAZY_TYPES =
            List.of(Flow.Publisher.class, BaseStream.class, Callable.class, Supplier.class, Runnable.class);
    private static final List<String> LAZY_LIBRARIES = List.of(
            "org.reactivestreams.",
            "io.reactivex.",
            "io.smallrye.mutiny.",
            "io.vertx.core.Future",
            "kotlinx.coroutines.",
            "kotlin.sequences.",
            "org.springframework.web.context.request.async.");

    private ReturnValues() {}

    /** Whether it stands for work that nobody would start or wait for. */
    static boolean isLazy(Class<?> type) {
        if (CompletionStage.class.isAssignableFrom(type) || Future.class.isAssignableFrom(type)) {
            return false;
        }
        return LAZY_TYPES.stream().anyMatch(lazy -> lazy.isAssignableFrom(type))
                || supertypes(type).anyMatch(known -> LAZY_LIBRARIES.stream().anyMatch(known.getName()::startsWith));
    }

    private static Stream<Class<?>> supertypes(@Nullable Class<?> type) {
        return type == null
                ? Stream.empty()
                : Stream.concat(
                        Stream.of(type),
                        Stream.concat(Stream.of(type.getSuperclass()), Stream.of(type.getInterfaces()))
                                .flatMap(ReturnValues::supertypes));
    }

    /** Waits for a stage or a future, and throws its failure as if the method had. */
    static void await(@Nullable Object returned) {
        try {
            if (returned instanceof CompletionStage<?> stage) {
                stage.toCompletableFuture().get();
            } else if (returned instanceof Future<?> future) {
                future.get();
            }
        } catch (ExecutionException failure) {
            ReflectionUtils.rethrowRuntimeException(failure.getCause() == null ? failure : failure.getCause());
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while waiting for a listener's result", interrupted);
        }
    }
}
