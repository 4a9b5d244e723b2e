package dev.observer.sample;

import dev.observer.ChangeListener;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** A document for each product, with its orders. A map stands in for a document store. */
@RestController
class Sales {
    private final JdbcClient jdbc;
    private final Map<String, List<Map<String, @Nullable Object>>> documents = new ConcurrentHashMap<>();

    Sales(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    @GetMapping("/sales")
    Map<String, List<Map<String, @Nullable Object>>> all() {
        return documents;
    }

    @ChangeListener(tables = "products", include = "orders", snapshot = true)
    void rebuild(Set<String> codes) {
        for (String code : codes) {
            var rows = jdbc.sql("""
                    SELECT stock, status, sum(quantity) AS sold FROM products
                    LEFT JOIN orders ON product = code WHERE code = ? GROUP BY stock, status""").param(code).query().listOfRows();
            documents.compute(code, (key, old) -> rows.isEmpty() ? null : rows);
        }
    }
}
