package dev.observer.internal.listener;

import java.lang.reflect.Method;
import java.util.Arrays;
import kotlin.coroutines.CoroutineContext;
import kotlin.coroutines.EmptyCoroutineContext;
import kotlinx.coroutines.BuildersKt;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ReflectionUtils;

/** Runs a suspending function to its end. Loaded only if a listener is one. */
final class Coroutines {
    private Coroutines() {}

    static @Nullable Object call(Method method, Object bean, @Nullable Object[] arguments) {
        if (!TransactionSynchronizationManager.isActualTransactionActive()) {
            return call(EmptyCoroutineContext.INSTANCE, method, bean, arguments);
        }
        try (CoroutineTransaction transaction = new CoroutineTransaction()) {
            return call(transaction, method, bean, arguments);
        }
    }

    // Not by Spring's CoroutinesUtils, which needs Reactor and resumes on any thread, without the listener's context.
    private static @Nullable Object call(
            CoroutineContext context, Method method, Object bean, @Nullable Object[] arguments) {
        try {
            return BuildersKt.runBlocking(context, (scope, continuation) -> {
                @Nullable Object[] all = Arrays.copyOf(arguments, arguments.length + 1);
                all[arguments.length] = continuation;
                return ReflectionUtils.invokeMethod(method, bean, all);
            });
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while waiting for a listener's result", interrupted);
        } catch (Exception failure) {
            // Kotlin throws checked exceptions without declaring them.
            ReflectionUtils.rethrowRuntimeException(failure);
            return null;
        }
    }
}
