package dev.observer.benchmark;

import dev.observer.support.PostgresDatabase;
import dev.observer.support.TestDatabase;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import java.sql.Connection;
import java.sql.Statement;
import java.util.concurrent.locks.LockSupport;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.util.Assert;

/** How long Hibernate's cache gives the old row after another client's commit. */
class HibernateCacheBenchmark {

    private static final int ROWS = 50_000;
    private static final Results RESULTS =
            new Results("`hibernate.evict` on PostgreSQL", "ms from commit to a fresh read");

    @Entity(name = "Stock")
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE, region = "stock")
    static class Stock {
        @Id
        long id;

        int quantity;
    }

    @ImportAutoConfiguration(HibernateJpaAutoConfiguration.class)
    static class WithJpa {}

    @Test
    void anotherClientsUpdate() throws Exception {
        try (TestDatabase database = new PostgresDatabase()) {
            database.execute(
                    "CREATE TABLE stock (id BIGINT PRIMARY KEY, quantity INTEGER)",
                    "INSERT INTO stock SELECT i, 0 FROM " + database.numbers(ROWS));
            try (App app = new App(
                            database.url(),
                            WithJpa.class,
                            PersistenceManagedTypes.of(Stock.class.getName()),
                            "observer.tables=",
                            "spring.config.import=classpath:dev/observer/examples/hibernate-cache.yml");
                    Connection connection = database.connect();
                    Statement other = connection.createStatement()) {
                RESULTS.add("one row", new Rounds(5, 21, () -> untilFresh(app, other, 1)).median(0));
                RESULTS.add("50,000 rows", new Rounds(1, 3, () -> untilFresh(app, other, ROWS)).median(0));
            }
        }
    }

    /** It reads the last of the rows that are updated. */
    private static double untilFresh(App app, Statement other, long rows) throws Exception {
        EntityManagerFactory factory = app.bean(EntityManagerFactory.class);
        app.awaitDelivery();
        int old = quantity(factory, rows);
        Assert.state(factory.getCache().contains(Stock.class, rows), "the row is not cached");
        other.executeUpdate("UPDATE stock SET quantity = quantity + 1 WHERE id <= " + rows);
        return 1000
                * Rounds.seconds(() -> {
                    while (quantity(factory, rows) == old) {
                        LockSupport.parkNanos(200_000);
                    }
                });
    }

    private static int quantity(EntityManagerFactory factory, long id) {
        return factory.callInTransaction(entities -> entities.find(Stock.class, id).quantity);
    }
}
