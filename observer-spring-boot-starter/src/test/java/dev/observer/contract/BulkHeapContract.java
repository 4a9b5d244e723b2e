package dev.observer.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeListener;
import dev.observer.Operation;
import dev.observer.RowChange;
import dev.observer.support.Backend;
import dev.observer.support.ContractTest;
import dev.observer.support.Jvm;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Coalescing and includes get through more than a heap of 64 MB holds, which the default buffer would half fill. */
@OnDatabases
@Tag("slow")
class BulkHeapContract extends ContractTest {

    static class Counts {
        final AtomicInteger live = new AtomicInteger();
        final AtomicInteger durable = new AtomicInteger();
    }

    static class NetChanges extends Counts {
        @ChangeListener(tables = "t", coalesce = true)
        void live(RowChange change) {
            live.addAndGet(isNet(change) ? 1 : -1);
        }

        @ChangeListener(tables = "t", coalesce = true, durable = "net")
        void durable(RowChange change) {
            durable.addAndGet(isNet(change) ? 1 : -1);
        }

        private static boolean isNet(RowChange change) {
            return change.operation() == Operation.INSERT && change.after().get("v", Integer.class) == 1;
        }
    }

    static class Roots extends Counts {
        @ChangeListener(tables = "t", include = "t.v = kind.id")
        void live(Set<String> keys) {
            live.addAndGet(keys.size());
        }

        @ChangeListener(tables = "t", include = "t.v = kind.id", durable = "roots")
        void durable(Set<String> keys) {
            durable.addAndGet(keys.size());
        }
    }

    /** Takes a URL, a class of listeners, the count that they must reach, and a transaction's statements. */
    static final class Writer {
        public static void main(String[] arguments) throws ClassNotFoundException {
            try (TestApp app = new TestApp(
                    arguments[0],
                    "observer.tables=",
                    "test.record=false",
                    "observer.delivery.buffer-size=4MB",
                    Class.forName(arguments[1]))) {
                List<String> statements = List.of(arguments).subList(3, arguments.length);
                app.transaction().executeWithoutResult(status -> statements.forEach(app.jdbc()::execute));
                assertThat(app.observer().awaitDelivery(Duration.ofMinutes(5))).isTrue();
                Counts counts = app.bean(Counts.class);
                assertThat(List.of(counts.live.get(), counts.durable.get()))
                        .containsOnly(Integer.valueOf(arguments[2]));
            }
        }
    }

    private void coalesce(int rows, int width) throws Exception {
        createTables();
        run(
                database.url(),
                NetChanges.class.getName(),
                String.valueOf(rows),
                insert(rows, width),
                "UPDATE t SET v = 1");
    }

    private void include(int rows, int width) throws Exception {
        createTables();
        database.execute(insert(rows, width));
        run(database.url(), Roots.class.getName(), String.valueOf(rows), "INSERT INTO kind VALUES (0)");
    }

    private void createTables() {
        String ascii = backend == Backend.MYSQL ? " CHARACTER SET ascii" : "";
        database.execute(
                "CREATE TABLE kind (id INTEGER PRIMARY KEY)",
                "CREATE TABLE t (id VARCHAR(2000)" + ascii + " PRIMARY KEY, v INTEGER)");
    }

    private String insert(int rows, int width) {
        return "INSERT INTO t SELECT " + database.concat("i", "'" + "x".repeat(width) + "'") + ", 0 FROM "
                + database.numbers(rows);
    }

    private static void run(String... arguments) throws Exception {
        try (Jvm jvm = new Jvm("64m", Writer.class, arguments)) {
            jvm.assertSucceeds();
        }
    }

    @Test
    void coalescesATransactionOfWideRows() throws Exception {
        coalesce(12_000, 1900);
    }

    @Test
    void namesRootsWithWideKeys() throws Exception {
        include(30_000, 1900);
    }

    @Test
    @Timeout(value = 7, unit = TimeUnit.MINUTES)
    void coalescesAMillionRows() throws Exception {
        coalesce(1_000_000, 1);
    }

    @Test
    void namesAMillionRoots() throws Exception {
        include(1_000_000, 1);
    }
}
