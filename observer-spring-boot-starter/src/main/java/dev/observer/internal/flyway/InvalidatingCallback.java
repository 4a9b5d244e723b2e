package dev.observer.internal.flyway;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.Set;
import org.flywaydb.core.api.callback.Callback;

/**
 * Invalidates table metadata whenever Flyway may have changed the schema. It is a proxy because the interface differs
 * in binary form between Flyway 11 and 12.
 */
final class InvalidatingCallback {

    // Not AFTER_MIGRATE or AFTER_UNDO, nor their errors: for those Flyway takes a second connection, which a pool of
    // one lacks.
    private static final Set<String> EVENTS = Set.of(
            "AFTER_EACH_MIGRATE",
            "AFTER_EACH_MIGRATE_ERROR",
            "AFTER_MIGRATE_OPERATION_FINISH",
            "AFTER_EACH_UNDO",
            "AFTER_EACH_UNDO_ERROR",
            "AFTER_UNDO_OPERATION_FINISH",
            "AFTER_CLEAN",
            "AFTER_CLEAN_ERROR",
            "AFTER_REPAIR",
            "AFTER_REPAIR_ERROR");

    private InvalidatingCallback() {}

    static Callback create(Runnable invalidate) {
        InvocationHandler handler = (proxy, method, arguments) -> switch (method.getName()) {
            case "supports" -> arguments[0] instanceof Enum<?> event && EVENTS.contains(event.name());
            case "canHandleInTransaction" -> true;
            case "getCallbackName", "toString" -> "observer";
            case "hashCode" -> System.identityHashCode(proxy);
            case "equals" -> proxy == arguments[0];
            case "handle" -> {
                invalidate.run();
                yield null;
            }
            default -> InvocationHandler.invokeDefault(proxy, method, arguments);
        };
        return (Callback)
                Proxy.newProxyInstance(Callback.class.getClassLoader(), new Class<?>[] {Callback.class}, handler);
    }
}
