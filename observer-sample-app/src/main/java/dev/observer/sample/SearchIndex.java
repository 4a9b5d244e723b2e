package dev.observer.sample;

import dev.observer.ChangeListener;
import dev.observer.SnapshotSignal;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Finds orders by their customer and by their product's description. A table stands in for a search engine. */
@Component
class SearchIndex {
    private final JdbcClient jdbc;

    SearchIndex(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    /** A change to a product names all its orders. Without {@code columns}, each change of its stock would too. */
    @ChangeListener(
            tables = "orders",
            include = "products",
            columns = {"customer", "product", "description"},
            durable = "search-index",
            snapshot = true)
    void reindex(Set<Long> orderIds) {
        for (long id : orderIds) {
            jdbc.sql("""
                    SELECT customer, product, coalesce(description, '') FROM orders
                    LEFT JOIN products ON code = product WHERE id = ?""")
                    .param(id)
                    .query((row, number) -> String.join(" ", row.getString(1), row.getString(2), row.getString(3)))
                    .optional()
                    .ifPresentOrElse(words -> put(id, words.toLowerCase(Locale.ROOT)), () -> remove(id));
        }
    }

    /** A snapshot names only the orders that exist, so the others must go first. */
    @ChangeListener(durable = "search-index")
    void on(SnapshotSignal signal) {
        if (signal.kind() == SnapshotSignal.Kind.STARTED) {
            jdbc.sql("DELETE FROM search_index").update();
        }
    }

    List<Long> find(String word) {
        return jdbc.sql("SELECT order_id FROM search_index WHERE replace(words, ?, '') <> words ORDER BY order_id")
                .param(word.toLowerCase(Locale.ROOT))
                .query((row, number) -> row.getLong(1))
                .list();
    }

    private void put(long id, String words) {
        int updated = jdbc.sql("UPDATE search_index SET words = ? WHERE order_id = ?")
                .params(words, id)
                .update();
        if (updated == 0) {
            jdbc.sql("INSERT INTO search_index VALUES (?, ?)").params(id, words).update();
        }
    }

    private void remove(long id) {
        jdbc.sql("DELETE FROM search_index WHERE order_id = ?").param(id).update();
    }
}
