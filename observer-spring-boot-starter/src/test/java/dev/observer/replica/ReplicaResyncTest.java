package dev.observer.replica;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.support.Jvm;
import dev.observer.support.TestApp;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** A resync touches only what it must. */
@ExtendWith(OutputCaptureExtension.class)
class ReplicaResyncTest {
    private static final String REPORT_RESYNCS = "logging.level.dev.observer.internal.replica=info";

    private static String numbers(int last) {
        return "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < " + last + ") ";
    }

    @ParameterizedTest
    @EnumSource(names = {"SQLITE_TO_POSTGRES", "POSTGRES_TO_SQLITE"})
    void coversOnlyTheTablesConcernedAndCountsWhatItCorrects(Pair.Pairing pairing, CapturedOutput output) {
        try (Pair pair = new Pair(pairing)) {
            pair.both(
                    "CREATE TABLE small (id INTEGER PRIMARY KEY)",
                    "CREATE TABLE big (id INTEGER PRIMARY KEY, small INTEGER REFERENCES small, v TEXT)",
                    "CREATE TABLE bag (v TEXT)");
            pair.source.execute(
                    "INSERT INTO small VALUES (1), (2)",
                    numbers(120) + "INSERT INTO big SELECT i, 1, 'v' || i FROM n",
                    "INSERT INTO bag VALUES ('a'), ('a'), (NULL)");
            TestApp app = pair.start(REPORT_RESYNCS);
            pair.awaitEqual("small", "big", "bag");
            // A resync of these tables would undo the edits.
            pair.target.execute("UPDATE big SET v = 'edited' WHERE id = 1", "INSERT INTO bag VALUES ('a')");

            pair.target.execute("CREATE INDEX by_v ON big (v)", "CREATE TABLE theirs (v TEXT)", "VACUUM");
            pair.target.execute("ALTER TABLE small ADD COLUMN v TEXT");
            app.execute(
                    "BEGIN",
                    "INSERT INTO bag VALUES ('b')",
                    "ALTER TABLE small ADD COLUMN v TEXT",
                    "INSERT INTO small VALUES (3, 'new')",
                    "UPDATE big SET small = 3 WHERE id = 2",
                    "COMMIT");
            pair.awaitEqual("small", "(SELECT * FROM big WHERE id > 1) b");
            pair.awaitRows("SELECT v FROM big WHERE id = 1", "{v=edited}");
            pair.awaitRows("SELECT v FROM bag", "{v=a}", "{v=a}", "{v=a}", "{v=b}", "{v=null}");

            app.awaitDelivery();
            int before = output.length();
            app.consumers().resnapshot(Pair.REPLICA, "bag");
            pair.awaitEqual("bag");
            pair.awaitRows("SELECT v FROM big WHERE id = 1", "{v=edited}");
            app.consumers().resnapshot(Pair.REPLICA);
            pair.awaitEqual("small", "big", "bag");
            TestApp.eventually(
                    () -> assertThat(output.toString().substring(before)).contains("bag]. Rows corrected: 1."));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SQLITE_TO_SQLITE", "SQLITE_TO_POSTGRES"})
    void removesMoreSurplusRowsThanItWouldKeepInMemory(Pair.Pairing pairing) {
        try (Pair pair = new Pair(pairing)) {
            pair.both(
                    "CREATE TABLE chain (id INTEGER PRIMARY KEY, previous INTEGER REFERENCES chain)",
                    "CREATE INDEX i ON chain (previous)");
            pair.source.execute("INSERT INTO chain VALUES (2, NULL)");
            pair.target.execute(numbers(10_100) + "INSERT INTO chain SELECT i, nullif(i - 1, 0) FROM n");
            pair.start("observer.replicas.r.overwrite=true");
            pair.awaitRows("SELECT count(*) AS n FROM chain", "{n=1}");
            pair.awaitEqual("chain");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SQLITE_TO_POSTGRES", "POSTGRES_TO_SQLITE"})
    void followsEachRestoreOfOneOfTheTargetsTables(Pair.Pairing pairing) {
        String table = "CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)";
        try (Pair pair = new Pair(pairing)) {
            pair.both(table);
            pair.source.execute("INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')");
            TestApp app = pair.start();
            pair.awaitEqual("t");

            for (int id = 4; id <= 5; id++) {
                pair.target.execute(
                        "BEGIN", "DROP TABLE t", table, "INSERT INTO t VALUES (1, 'a'), (2, 'b')", "COMMIT");
                app.execute("INSERT INTO t VALUES (" + id + ", 'new')");
                pair.awaitEqual("t");
            }
        }
    }

    @Test
    void namesADroppedTableForAsLongAsTheTargetHasItsRows() {
        try (Pair pair = new Pair(Pair.Pairing.SQLITE_TO_POSTGRES)) {
            pair.both("CREATE TABLE t (id INTEGER PRIMARY KEY)", "CREATE TABLE old (id INTEGER PRIMARY KEY)");
            pair.source.execute("INSERT INTO old VALUES (1)");
            TestApp app = pair.start();
            pair.awaitEqual("old");

            app.execute("DROP TABLE old");
            TestApp.eventually(() ->
                    assertThat(app.consumers().list().get(0).reason()).contains("still has rows in [public.old]"));

            pair.target.execute("DELETE FROM old");
            TestApp.eventually(
                    () -> assertThat(app.consumers().list().get(0).reason()).isNull());
        }
    }

    @Test
    void aSqliteTargetTakesRowsLongBeforeTheirParent() {
        try (Pair pair = new Pair(Pair.Pairing.POSTGRES_TO_SQLITE)) {
            pair.both("CREATE TABLE t (id INTEGER PRIMARY KEY, parent INTEGER REFERENCES t)");
            pair.source.execute(numbers(22_000) + "INSERT INTO t SELECT i, 22000 FROM n");
            pair.start();
            pair.awaitEqual("t");
        }
    }

    /** The JVM with the small heap. */
    static final class Pusher {
        public static void main(String[] urls) {
            try (TestApp app = new TestApp(
                    urls[0],
                    "observer.tables=",
                    "observer.replicas.r.url=" + urls[1],
                    "observer.replicas.r.tables=t",
                    "observer.delivery.buffer-size=1MB")) {
                app.observer().awaitDelivery(Duration.ofMinutes(2));
            }
        }
    }

    @Test
    @Tag("slow")
    void rowsThatWaitForTheirParentNeedLessMemoryThanTheyTake() throws Exception {
        // A SQLite target defers its foreign keys, so no row waits there.
        try (Pair pair = new Pair(Pair.Pairing.SQLITE_TO_POSTGRES)) {
            pair.both("CREATE TABLE t (id INTEGER PRIMARY KEY, parent INTEGER NOT NULL REFERENCES t, v TEXT)");
            pair.source.execute(numbers(600) + "INSERT INTO t SELECT i, 600, hex(zeroblob(125000)) FROM n");

            try (Jvm pusher = new Jvm("128m", Pusher.class, pair.source.url(), pair.target.url())) {
                pusher.assertSucceeds();
            }

            assertThat(Pair.rows(pair.target, "SELECT count(*) AS n FROM t")).containsExactly("{n=600}");
        }
    }

    @Test
    void oneMayFollowAnotherOfATableWithOtherTypes(CapturedOutput output) {
        try (Pair pair = new Pair(Pair.Pairing.SQLITE_TO_POSTGRES)) {
            pair.both("CREATE TABLE words (id TEXT PRIMARY KEY)", "CREATE TABLE figures (id INTEGER PRIMARY KEY)");
            pair.source.execute(
                    numbers(20) + "INSERT INTO words SELECT 'w' || i FROM n",
                    numbers(20) + "INSERT INTO figures SELECT i FROM n");
            TestApp app = pair.start();
            pair.awaitEqual("words", "figures");
            pair.target.execute("DELETE FROM words WHERE id = 'w1'", "DELETE FROM figures WHERE id = 1");

            // A delete that finds no row brings a resync, on the same connection.
            for (String table : List.of("words", "figures")) {
                app.execute("DELETE FROM " + table + " WHERE rowid < 3");
                pair.awaitEqual(table);
            }

            assertThat(output).doesNotContain("is of type");
        }
    }

    @Test
    void onPostgresItKeepsToItsOwnRowsAndLeavesATargetThatCanTakeWrites() {
        try (Pair pair = new Pair(Pair.Pairing.SQLITE_TO_POSTGRES)) {
            pair.source.execute(
                    "CREATE TABLE a_payment (id INTEGER, customer INTEGER)",
                    "CREATE TABLE customer (id INTEGER PRIMARY KEY, number INTEGER, v TEXT)",
                    "INSERT INTO customer VALUES (7, 70, 'a')",
                    "INSERT INTO a_payment VALUES (1, 7)");
            pair.target.execute(
                    "CREATE SEQUENCE numbers",
                    "CREATE TABLE customer (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, number int DEFAULT nextval('numbers'), v text)",
                    "CREATE TABLE heir () INHERITS (customer)",
                    "INSERT INTO heir VALUES (7, 1, 'theirs'), (500, 1, 'theirs')",
                    "CREATE TABLE a_payment (id int NOT NULL UNIQUE, customer int) PARTITION BY RANGE (id)",
                    "CREATE TABLE payments PARTITION OF a_payment (FOREIGN KEY (customer) REFERENCES customer) DEFAULT",
                    // A sequence counts even the attempts that are rolled back.
                    "CREATE SEQUENCE attempts",
                    "CREATE FUNCTION slow() RETURNS boolean LANGUAGE sql AS $$SELECT nextval('attempts') > 0 FROM pg_sleep(0.3)$$",
                    "ALTER TABLE payments ADD CHECK (slow())",
                    "ALTER ROLE CURRENT_USER SET statement_timeout = '250ms'");
            TestApp app = pair.start();
            pair.awaitEqual("a_payment");
            pair.awaitRows("SELECT last_value FROM attempts", "{last_value=1}");
            pair.awaitRows("SELECT nextval('numbers')", "{nextval=71}");

            String row = "SELECT xmin::text FROM a_payment";
            List<String> version = Pair.rows(pair.target, row);
            app.execute("UPDATE customer SET v = 'b'", "INSERT INTO customer VALUES (9, 5, 'c')");
            app.awaitDelivery();
            app.consumers().resnapshot(Pair.REPLICA);
            app.awaitDelivery();
            assertThat(Pair.rows(pair.target, row)).isEqualTo(version);
            pair.awaitRows("SELECT v FROM customer", "{v=b}", "{v=c}", "{v=theirs}", "{v=theirs}");
            assertThat(Pair.rows(pair.target, "INSERT INTO customer DEFAULT VALUES RETURNING id, number"))
                    .containsExactly("{id=10, number=72}");
        }
    }

    @Test
    void theOtherTablesGetEachChangeOnceWhileWritersGoOn() throws Exception {
        try (Pair pair = new Pair(Pair.Pairing.POSTGRES_TO_SQLITE)) {
            pair.both("CREATE TABLE small (id INTEGER PRIMARY KEY)", "CREATE TABLE bag (v INTEGER)");
            TestApp app = pair.start();
            app.awaitDelivery();
            AtomicBoolean writing = new AtomicBoolean(true);
            CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
                while (writing.get()) {
                    app.execute("INSERT INTO bag VALUES (1)");
                }
            });
            try {
                for (int i = 0; i < 6; i++) {
                    app.execute("TRUNCATE small", "INSERT INTO small VALUES (" + i + ")");
                    pair.awaitEqual("small");
                }
            } finally {
                writing.set(false);
            }
            writer.get();
            app.awaitDelivery();
            pair.awaitEqual("bag");
        }
    }
}
