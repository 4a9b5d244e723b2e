package dev.observer.sqlite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.support.DatabaseTest;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** To an application on a replica's target, the replica is another program. */
class SqliteReplicaTargetTest extends DatabaseTest {

    private static final String OFTEN = "observer.schema-check-interval=20ms";

    private TestDatabase target;
    private TestApp source;

    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase("journal_mode=WAL&busy_timeout=20000");
    }

    @BeforeEach
    void startReplica() {
        target = closing(newDatabase());
        target.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)");
        source = startWithTable("observer.replicas.r.url=" + target.url(), "observer.replicas.r.tables=t");
        write("INSERT INTO t VALUES (0, 'first')");
    }

    private void write(String statement) {
        source.execute(statement);
        TestApp.eventually(() -> assertThat(target.jdbc().queryForList("SELECT * FROM t"))
                .isEqualTo(source.jdbc().queryForList("SELECT * FROM t")));
    }

    private static void expect(TestApp app, String... expected) {
        List<String> heard = new ArrayList<>();
        TestApp.eventually(() -> {
            heard.addAll(app.heardRows());
            assertThat(heard).containsExactly(expected);
        });
    }

    @Test
    void byDefaultItHearsOfAGapBeforeItsOwnNextChange() {
        TestApp app = closing(target.start("observer.tables=t", "observer.schema-check-interval=1h"));

        write("INSERT INTO t VALUES (1, 'a')");
        app.execute("DELETE FROM t WHERE id = 1");

        assertThat(app.heardRows()).startsWith("MISSED t").endsWith("DELETE t {id=1, v=a}");
    }

    @Test
    void underCaptureItHearsTheRows() {
        TestApp app = closing(target.start("observer.tables=t", "observer.sqlite.other-writers=capture", OFTEN));

        write("INSERT INTO t VALUES (1, 'a')");
        write("UPDATE t SET v = 'b' WHERE id = 1");
        write("DELETE FROM t WHERE id = 1");

        expect(app, "INSERT t {id=1, v=a}", "UPDATE t {id=1, v=a} {id=1, v=b}", "DELETE t {id=1, v=b}");
    }
}
