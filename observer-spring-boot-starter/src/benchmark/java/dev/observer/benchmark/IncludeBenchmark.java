package dev.observer.benchmark;

import dev.observer.ChangeListener;
import dev.observer.RowChange;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestDatabase;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** What it costs to find the root of a changed row that is two joins away from it. */
class IncludeBenchmark {

    private static final int ROWS = 10_000;

    static class OfKeys extends Counter {
        @ChangeListener(tables = "customers", include = "orders, lines")
        void on(Set<Long> customers) {
            customers.forEach(this::hear);
        }
    }

    static class OfRows extends Counter {
        @ChangeListener(tables = "lines")
        void on(List<RowChange> lines) {
            lines.forEach(line -> hear(line.key().get("id", Long.class)));
        }
    }

    @Test
    void grandchildren() throws Exception {
        try (TestDatabase one = withLines();
                TestDatabase another = withLines();
                App keys = new App(one.url(), new OfKeys());
                App rows = new App(another.url(), new OfRows())) {
            Costs.compare(
                    "`include`, updating a grandchild and naming its root",
                    "a `List` of the changes",
                    ROWS,
                    () -> update(keys),
                    () -> update(rows));
        }
    }

    private static void update(App app) {
        long expected = app.counter().heard.get() + ROWS;
        app.jdbc().update("UPDATE lines SET quantity = quantity + 1");
        app.counter().await(expected);
    }

    private static TestDatabase withLines() {
        TestDatabase made = new SqliteDatabase();
        made.execute(
                "CREATE TABLE customers (id INTEGER PRIMARY KEY)",
                "CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER REFERENCES customers)",
                "CREATE TABLE lines (id INTEGER PRIMARY KEY, order_id INTEGER REFERENCES orders, quantity INTEGER)",
                "INSERT INTO customers SELECT i FROM " + made.numbers(ROWS),
                "INSERT INTO orders SELECT id, id FROM customers",
                "INSERT INTO lines SELECT id, id, 0 FROM orders");
        return made;
    }
}
