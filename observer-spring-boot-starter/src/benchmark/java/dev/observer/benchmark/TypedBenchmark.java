package dev.observer.benchmark;

import dev.observer.Change;
import dev.observer.ChangeListener;
import dev.observer.DatabaseObserver;
import dev.observer.RowChange;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestDatabase;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.lang.management.ManagementFactory;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;

/** What it costs the delivering thread to hand a listener records or entities. */
class TypedBenchmark {

    private static final int ROWS = 50_000;

    record OrderRecord(long id, String customer, int quantity, double price, String note) {}

    @Entity(name = "orders")
    static class OrderEntity {
        @Id
        long id;

        String customer;
        int quantity;
        double price;
        String note;
    }

    /** Notes the CPU time of the thread that calls it, at the first row and the last. */
    static class Timed extends Counter {
        private volatile long nanos;

        @Override
        void hear(long id) {
            long row = heard.get() % ROWS;
            if (row == 0 || row == ROWS - 1) {
                nanos = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - (row == 0 ? 0 : nanos);
            }
            heard.incrementAndGet();
        }

        double micros(App app) {
            long expected = heard.get() + ROWS;
            app.jdbc().update(App.bulkInsert("orders", App.nextIds(ROWS), ROWS));
            await(expected);
            return nanos / 1e3 / ROWS;
        }
    }

    static class OfRecords extends Timed {
        @ChangeListener(tables = "orders")
        void on(Change<OrderRecord> change) {
            hear(change.after().id());
        }
    }

    static class OfEntities extends Timed {
        @ChangeListener(tables = "orders")
        void on(Change<OrderEntity> change) {
            hear(change.after().id);
        }
    }

    @ImportAutoConfiguration(HibernateJpaAutoConfiguration.class)
    static class Jpa {}

    @Test
    void records() throws Exception {
        compare("`Change<record>`", new OfRecords());
    }

    @Test
    void entities() throws Exception {
        compare(
                "`Change<entity>`",
                new OfEntities(),
                Jpa.class,
                PersistenceManagedTypes.of(OrderEntity.class.getName()),
                "spring.jpa.database-platform=org.hibernate.community.dialect.SQLiteDialect");
    }

    private static void compare(String name, Timed typed, Object... more) throws Exception {
        Timed plain = new Timed();
        try (TestDatabase one = withOrders();
                TestDatabase another = withOrders();
                App withType = new App(
                        one.url(),
                        Stream.concat(Stream.of(typed), Stream.of(more)).toArray());
                App without = new App(another.url(), plain)) {
            without.bean(DatabaseObserver.class).subscribe(event -> {
                if (event instanceof RowChange change) {
                    plain.hear((Long) change.after().get("id"));
                }
            });
            Costs.add(
                    name + ", delivering a row",
                    "`subscribe`",
                    new Rounds(5, 7, () -> typed.micros(withType), () -> plain.micros(without)));
        }
    }

    private static TestDatabase withOrders() {
        TestDatabase made = new SqliteDatabase();
        made.execute(App.table("orders", true));
        return made;
    }
}
