package dev.observer.fault;

import dev.observer.ChangeListener;
import dev.observer.ChangeSet;
import dev.observer.RowChange;
import dev.observer.support.Sqlite3;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.TransactionException;

/** The writers and the durable listener that every instance of a fault run has. */
final class Workload {
    static final int ROWS = 400;

    private Workload() {}

    /** Notes each change once. When told to, it throws or hangs after it has written. */
    static class Ledger {
        final AtomicInteger throwsDue = new AtomicInteger();
        final AtomicInteger hangsDue = new AtomicInteger();

        @Autowired
        JdbcTemplate jdbc;

        @ChangeListener(tables = "w", durable = "ledger", transactional = true)
        void on(List<RowChange> changes) {
            jdbc.batchUpdate(
                    "INSERT INTO ledger VALUES (?)",
                    changes.stream().map(change -> new Object[] {change.id()}).toList());
            misbehave();
        }

        @ChangeListener(tables = "w")
        void alsoLive(ChangeSet changes) {
            misbehave();
        }

        private void misbehave() {
            if (hangsDue.getAndUpdate(due -> Math.max(0, due - 1)) > 0) {
                LockSupport.parkNanos(700_000_000);
            }
            if (throwsDue.getAndUpdate(due -> Math.max(0, due - 1)) > 0) {
                throw new IllegalStateException("a fault");
            }
        }
    }

    static TestApp start(String url, String target, Object... more) {
        return new TestApp(
                url,
                Stream.concat(
                                Stream.of(
                                        Ledger.class,
                                        "observer.tables=w",
                                        "observer.sqlite.other-writers=capture",
                                        "test.record=false",
                                        "observer.retry.initial-delay=20ms",
                                        "observer.retry.max-delay=500ms",
                                        "logging.level.root=error",
                                        "observer.replicas.r.url=" + target,
                                        "observer.replicas.r.tables=w",
                                        "observer.replicas.r.exclude-columns=w.extra",
                                        "spring.datasource.hikari.validation-timeout=500"),
                                Arrays.stream(more))
                        .toArray());
    }

    /** One transaction on rows that others want too. Whether it commits is not known when it throws. */
    static void write(TestApp app, Random random) {
        try {
            if (random.nextInt(400) == 0) {
                app.jdbc()
                        .execute(
                                random.nextBoolean()
                                        ? "ALTER TABLE w ADD COLUMN extra TEXT"
                                        : "ALTER TABLE w DROP COLUMN extra");
                return;
            }
            app.transaction().executeWithoutResult(status -> {
                int from = random.nextInt(ROWS);
                app.jdbc()
                        .update("INSERT INTO w (id, n) VALUES (?, 0) ON CONFLICT (id) DO UPDATE SET n = w.n + 1", from);
                Object savepoint = status.createSavepoint();
                app.jdbc().update("DELETE FROM w WHERE id = ?", from + 1);
                if (random.nextInt(8) > 0) {
                    status.rollbackToSavepoint(savepoint);
                }
                app.jdbc()
                        .update(
                                "UPDATE w SET n = n + 1 WHERE id IN (SELECT id FROM w WHERE id BETWEEN ? AND ? ORDER BY id)",
                                from,
                                from + random.nextInt(120));
                if (random.nextInt(10) == 0) {
                    status.setRollbackOnly();
                }
            });
        } catch (DataAccessException | TransactionException struck) {
            LockSupport.parkNanos(20_000_000);
        }
        LockSupport.parkNanos(5_000_000);
    }

    /** A few writes by the {@code sqlite3} program, on the same rows. */
    static void writeAsAnotherProgram(TestDatabase source, Random random) {
        int from = random.nextInt(ROWS);
        Sqlite3.run(
                source,
                "INSERT INTO w (id, n) VALUES (" + from + ", 0) ON CONFLICT (id) DO UPDATE SET n = n + 1",
                "BEGIN IMMEDIATE",
                "DELETE FROM w WHERE id = " + (from + 1),
                "UPDATE w SET n = n + 1 WHERE id BETWEEN " + from + " AND " + (from + 20),
                random.nextInt(10) == 0 ? "ROLLBACK" : "COMMIT");
        LockSupport.parkNanos(50_000_000);
    }

    /** The JVM that is killed. */
    public static void main(String[] arguments) {
        TestApp app = start(arguments[0], arguments[1]);
        Random random = new Random(Long.parseLong(arguments[2]));
        while (true) {
            write(app, random);
            if (random.nextInt(200) == 0) {
                app.bean(Ledger.class).throwsDue.set(2);
            }
        }
    }
}
