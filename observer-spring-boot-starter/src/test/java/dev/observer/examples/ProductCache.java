package dev.observer.examples;

import dev.observer.Change;
import dev.observer.ChangeListener;
import dev.observer.Operation;
import dev.observer.SnapshotSignal;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.stereotype.Component;

@Component
class ProductCache {
    record Product(String code, String name, int price) {}

    private volatile Map<String, Product> served = new ConcurrentHashMap<>();
    private Map<String, Product> filled = served;

    Optional<Product> find(String code) {
        return Optional.ofNullable(served.get(code));
    }

    @ChangeListener(tables = "products", snapshot = true)
    void on(Change<Product> change) {
        Product before = change.before();
        Product after = change.after();
        if (change.operation() == Operation.TRUNCATE) {
            filled.clear();
        }
        if (after != null) {
            filled.put(after.code(), after);
        }
        if (before != null && (after == null || !after.code().equals(before.code()))) {
            filled.remove(before.code());
        }
    }

    @ChangeListener(tables = "products")
    void on(SnapshotSignal signal) {
        if (signal.kind() == SnapshotSignal.Kind.STARTED) {
            filled = new ConcurrentHashMap<>();
        } else {
            served = filled;
        }
    }
}
