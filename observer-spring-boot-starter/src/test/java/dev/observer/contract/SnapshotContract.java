package dev.observer.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeListener;
import dev.observer.DurableConsumers;
import dev.observer.RowChange;
import dev.observer.support.ContractTest;
import dev.observer.support.Jvm;
import dev.observer.support.Mirror;
import dev.observer.support.OnDatabases;
import dev.observer.support.Parallel;
import dev.observer.support.TestApp;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a durable listener with {@code snapshot = true} is sent, on every database. */
@OnDatabases
public class SnapshotContract extends ContractTest {

    @Test
    void aSnapshotComesOnceAndAgainWhenAsked() {
        database.execute(
                "CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT, secret TEXT)",
                "INSERT INTO t VALUES (1, 'a', 'hush')");
        String hide = "observer.exclude-columns=t.secret";
        DurableContract.Copy copy = new DurableContract.Copy();
        try (TestApp app = start(copy, hide)) {
            copy.expect("STARTED t", "SNAPSHOT t {id=1, v=a}", "FINISHED t");
            app.execute("UPDATE t SET v = 'b'");
            copy.expect("UPDATE t {id=1, v=a} {id=1, v=b}");
        }
        TestApp app = start(copy, hide);
        app.awaitDelivery();
        assertThat(copy.take()).isEmpty();
        app.consumers().resnapshot("copy");
        copy.expect("STARTED t", "SNAPSHOT t {id=1, v=b}", "FINISHED t");
    }

    @Test
    void aSnapshotThatLacksOnlyItsLastSignalIsNotSentAgain() {
        database.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)", "INSERT INTO t VALUES (1, 'a')");
        DurableContract.Copy copy = new DurableContract.Copy();
        copy.failOn("FINISHED");
        try (TestApp app = start(copy)) {
            app.awaitState("copy", DurableConsumers.State.RETRYING);
        }
        DurableContract.Copy again = new DurableContract.Copy();
        start(again);
        again.expect("FINISHED t");
    }

    @Test
    void aSnapshotAmidWritersLeavesNoGapAndNoOverlap() throws Exception {
        TestApp writer = startWithTable(new DurableContract.Index(), "test.record=false");
        writer.execute("INSERT INTO t SELECT i, '' FROM " + database.numbers(300));
        DurableContract.Copy copy = new DurableContract.Copy();
        AtomicReference<TestApp> reader = new AtomicReference<>();
        Parallel.run(3, thread -> {
            if (thread == 0) {
                reader.set(start(copy, "observer.delivery.max-batch-size=50"));
            }
            for (int i = 0; thread > 0 && copy.events().size() < 400; i++) {
                writer.jdbc().update("UPDATE t SET v = ? WHERE id = ?", thread + "." + i, 1 + i * 7 % 300);
                LockSupport.parkNanos(500_000);
            }
        });
        reader.get().awaitDelivery();
        Mirror mirror = new Mirror();
        copy.events().forEach(mirror::apply);
        mirror.assertEquals(database.jdbc(), "t");
    }

    /** The JVM with the small heap. */
    public static class Counter {
        private final AtomicLong characters = new AtomicLong();

        @ChangeListener(tables = "t", durable = "count", snapshot = true)
        void on(RowChange change) {
            characters.addAndGet(change.after().get("v", String.class).length());
        }

        public static void main(String[] arguments) {
            try (TestApp app = new TestApp(arguments[0], Counter.class)) {
                app.awaitDelivery();
                assertThat(app.bean(Counter.class).characters).hasValue(150_000_000);
            }
        }
    }

    @Test
    @Tag("slow")
    void aSnapshotNeedsLessMemoryThanItsRowsTake() throws Exception {
        database.execute(
                "CREATE TABLE t (id INTEGER PRIMARY KEY, v " + database.largeTextType() + ")",
                "INSERT INTO t SELECT i, " + database.largeText() + " FROM " + database.numbers(150));
        closing(new Jvm("128m", Counter.class, database.url())).assertSucceeds();
    }
}
