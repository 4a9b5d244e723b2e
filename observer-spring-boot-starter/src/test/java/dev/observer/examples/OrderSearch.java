package dev.observer.examples;

import dev.observer.ChangeListener;
import dev.observer.SnapshotSignal;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

@Component
class OrderSearch {
    /** Stands for a search engine, which keeps its documents across restarts. */
    private final Map<Long, String> index = new ConcurrentHashMap<>();

    private final JdbcClient jdbc;

    OrderSearch(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    @ChangeListener(tables = "orders", include = "products", durable = "search", snapshot = true)
    @Transactional(readOnly = true)
    void reindex(Set<Long> orderIds) {
        for (long id : orderIds) {
            loadDocument(id).ifPresentOrElse(document -> index.put(id, document), () -> index.remove(id));
        }
    }

    @ChangeListener(durable = "search")
    void on(SnapshotSignal signal) {
        if (signal.kind() == SnapshotSignal.Kind.STARTED) {
            index.clear();
        }
    }

    Map<Long, String> documents() {
        return Map.copyOf(index);
    }

    private Optional<String> loadDocument(long id) {
        return jdbc.sql("SELECT customer, name FROM orders LEFT JOIN products ON code = product WHERE id = ?")
                .param(id)
                .query((row, number) -> row.getString("customer") + " " + row.getString("name"))
                .optional();
    }
}
