package dev.observer.sample;

import java.util.Map;
import java.util.UUID;
import org.flywaydb.core.Flyway;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** Work that would fool a simpler way of observing. */
@RestController
@RequestMapping("/demonstrations")
class Demonstrations {
    private final Orders orders;
    private final TransactionTemplate transaction;
    private final Flyway flyway;

    Demonstrations(Orders orders, TransactionTemplate transaction, Flyway flyway) {
        this.orders = orders;
        this.transaction = transaction;
        this.flyway = flyway;
    }

    @PostMapping("/savepoint")
    void savepoint() {
        transaction.executeWithoutResult(status -> {
            orders.place(new NewOrder("before the savepoint", "coffee", 1, "kept"));
            Object savepoint = status.createSavepoint();
            orders.place(new NewOrder("after the savepoint", "cocoa", 99, "rolled back"));
            status.rollbackToSavepoint(savepoint);
        });
    }

    /** A repeatable migration with a history of its own. The placeholder changes its checksum, so it runs each time. */
    @PostMapping("/migration")
    synchronized void migration() {
        Flyway.configure()
                .dataSource(flyway.getConfiguration().getDataSource())
                .locations("classpath:db/demonstration")
                .table("offer_history")
                .baselineOnMigrate(true)
                .placeholders(Map.of("run", UUID.randomUUID().toString()))
                .load()
                .migrate();
    }
}
