package dev.observer.fault;

import dev.observer.support.TestApp;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.TransactionStatus;

/** What the writers of a fault run do. */
final class Workload {
    static final int ROWS = 400;

    private static final int EXTRA_COLUMNS = 30;

    private Workload() {}

    /** A migration, messages, or a transaction on rows that others want too. It gives the number of rows that it has surely changed. */
    static int write(TestApp app, Random random, boolean withMessages) {
        try {
            if (withMessages && random.nextInt(3) == 0) {
                MessageWorkload.send(app, random.nextInt(MessageWorkload.TOPICS), random.nextInt(10) > 0);
                return 0;
            }
            if (random.nextInt(400) == 0
                    && app.context().getEnvironment().getProperty("fault.migrates", Boolean.class, true)) {
                addColumn(app, random);
                return 0;
            }
            return app.transaction().execute(status -> change(app.jdbc(), status, random));
        } catch (DataAccessException | TransactionException struck) {
            LockSupport.parkNanos(20_000_000);
            return 0;
        }
    }

    /** No other migration leaves a copy right. It fails if the column is there, until a fault drops that. */
    static void addColumn(TestApp app, Random random) {
        app.jdbc().execute("ALTER TABLE w ADD COLUMN extra" + random.nextInt(EXTRA_COLUMNS) + " TEXT");
    }

    private static int change(JdbcTemplate jdbc, TransactionStatus status, Random random) {
        int from = random.nextInt(ROWS);
        if (jdbc.update("UPDATE w SET n = n + 1 WHERE id = ?", from) == 0) {
            jdbc.update("INSERT INTO w (id, n) VALUES (?, 0)", from);
        }
        Object savepoint = status.createSavepoint();
        jdbc.update("DELETE FROM w WHERE id = ?", from + 1);
        if (random.nextInt(8) > 0) {
            status.rollbackToSavepoint(savepoint);
        }
        int changed = jdbc.update("UPDATE w SET n = n + 1 WHERE id BETWEEN ? AND ?", from, from + random.nextInt(120));
        if (random.nextInt(10) == 0) {
            status.setRollbackOnly();
            return 0;
        }
        return changed + 1;
    }
}
