package dev.observer.sqlite;

import dev.observer.ChangeListener;
import dev.observer.RowChange;
import dev.observer.SnapshotSignal;
import dev.observer.support.DatabaseTest;
import dev.observer.support.Mirror;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.Ordered;
import org.springframework.core.PriorityOrdered;
import org.springframework.jdbc.datasource.DelegatingDataSource;

class SqliteStagedSnapshotTest extends DatabaseTest {

    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase().durable();
    }

    public static class Copy {
        final List<RowChange> changes = new CopyOnWriteArrayList<>();

        @ChangeListener(tables = "t", snapshot = true)
        void on(RowChange change) {
            changes.add(change);
        }

        @ChangeListener
        void on(SnapshotSignal signal) {
            if (signal.kind() == SnapshotSignal.Kind.STARTED) {
                changes.clear();
            }
        }
    }

    /** Has another program write whenever a connection is borrowed, and so also just before a snapshot reads. */
    class Intruder implements BeanPostProcessor, PriorityOrdered {
        final AtomicBoolean active = new AtomicBoolean(true);

        @Override
        public int getOrder() {
            return Ordered.HIGHEST_PRECEDENCE;
        }

        @Override
        public Object postProcessAfterInitialization(Object bean, String name) {
            return !(bean instanceof DataSource pool)
                    ? bean
                    : new DelegatingDataSource(pool) {
                        @Override
                        public Connection getConnection() throws SQLException {
                            if (active.get()) {
                                database.execute(
                                        "INSERT INTO t SELECT max(id) + 1, 'new' FROM t",
                                        "UPDATE t SET v = v || '+' WHERE id = 1",
                                        "DELETE FROM t WHERE id = (SELECT min(id) FROM t WHERE id > 1)");
                            }
                            return super.getConnection();
                        }
                    };
        }
    }

    @Test
    void anotherProgramsChangeIsEitherInASnapshotOrAfterIt() {
        TestApp first = startWithTable();
        first.execute("INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')");
        first.close();
        Copy copy = new Copy();
        Intruder intruder = new Intruder();

        TestApp app = start(copy, intruder);
        intruder.active.set(false);

        TestApp.eventually(() -> {
            app.awaitDelivery();
            Mirror mirror = new Mirror();
            copy.changes.forEach(mirror::apply);
            mirror.assertEquals(database.jdbc(), "t");
        });
    }
}
