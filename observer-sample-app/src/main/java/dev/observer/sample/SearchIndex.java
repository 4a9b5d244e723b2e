package dev.observer.sample;

import dev.observer.ChangeListener;
import dev.observer.Operation;
import dev.observer.Row;
import dev.observer.RowChange;
import dev.observer.SnapshotSignal;
import java.util.List;
import java.util.Locale;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** An index that misses nothing. A table stands in for a search engine. */
@Component
class SearchIndex {
    private final JdbcClient jdbc;

    SearchIndex(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    @ChangeListener(tables = "orders", durable = "search-index", snapshot = true)
    void on(RowChange change) {
        if (change.operation() == Operation.TRUNCATE) {
            clear();
        }
        if (change.before() != null) {
            remove(change.before());
        }
        if (change.after() != null) {
            put(change.after());
        }
    }

    @ChangeListener(durable = "search-index")
    void on(SnapshotSignal signal) {
        if (signal.kind() == SnapshotSignal.Kind.STARTED) {
            clear();
        }
    }

    List<Long> find(String word) {
        return jdbc.sql("SELECT order_id FROM search_index WHERE replace(words, ?, '') <> words ORDER BY order_id")
                .param(word.toLowerCase(Locale.ROOT))
                .query((row, number) -> row.getLong(1))
                .list();
    }

    private void put(Row order) {
        remove(order);
        jdbc.sql("INSERT INTO search_index VALUES (?, ?)")
                .param(order.get("id"))
                .param((order.get("customer") + " " + order.get("product")).toLowerCase(Locale.ROOT))
                .update();
    }

    private void remove(Row order) {
        jdbc.sql("DELETE FROM search_index WHERE order_id = ?")
                .param(order.get("id"))
                .update();
    }

    private void clear() {
        jdbc.sql("DELETE FROM search_index").update();
    }
}
