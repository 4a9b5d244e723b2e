package dev.observer.sample;

import dev.observer.ChangeListener;
import dev.observer.ChangesMissed;
import dev.observer.Operation;
import dev.observer.RowChange;
import java.util.UUID;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Records each change of an order exactly once, with who made it. */
@Component
class AuditTrail {
    private final JdbcClient jdbc;

    AuditTrail(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    @ChangeListener(
            tables = "orders",
            durable = "audit",
            transactional = true,
            operations = {Operation.INSERT, Operation.UPDATE, Operation.DELETE})
    void on(RowChange change) {
        jdbc.sql("INSERT INTO audit (change_id, order_id, what, who) VALUES (?, ?, ?, ?)")
                .param(change.id())
                .param(change.key().get("id"))
                .param(change.operation() + " " + change.changedColumns())
                .param(change.context().get("who"))
                .update();
    }

    /** A trail must say where it is incomplete. Without this method, a gap would wait for an operator. */
    @ChangeListener(durable = "audit", transactional = true)
    void on(ChangesMissed gap) {
        jdbc.sql("INSERT INTO audit (change_id, order_id, what) VALUES (?, 0, ?)")
                .params(UUID.randomUUID().toString(), "MISSED " + gap.reason())
                .update();
    }
}
