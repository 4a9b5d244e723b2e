package dev.observer.sample;

import dev.observer.ChangeListener;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** A cache that is evicted whoever changes its table. */
@RestController
class Stock {
    private final JdbcClient jdbc;

    Stock(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    @GetMapping("/products")
    @Cacheable(cacheNames = "stock", sync = true)
    public List<Map<String, @Nullable Object>> all() {
        return jdbc.sql("SELECT * FROM products ORDER BY code").query().listOfRows();
    }

    @ChangeListener(tables = "products")
    @CacheEvict(cacheNames = "stock", allEntries = true)
    public void evict() {}
}
