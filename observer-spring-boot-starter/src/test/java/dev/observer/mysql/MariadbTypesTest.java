package dev.observer.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.observer.ChangeListener;
import dev.observer.Row;
import dev.observer.RowChange;
import dev.observer.support.Ear;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.util.HashMap;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** UUID, INET6 and INET4, which the binary log has as BINARY. */
class MariadbTypesTest extends MysqlTest {

    private static final String ID = "a1b2c3d4-5566-4788-99aa-bbccddeeff00";

    static class Copy extends Ear {
        @ChangeListener(tables = "t", snapshot = true)
        void on(RowChange change) {
            hear(change);
        }
    }

    static class Durable extends Ear {
        @ChangeListener(tables = "*", durable = "types")
        void on(RowChange change) {
            hear(change);
        }
    }

    @BeforeEach
    void onlyMariadbHasThem() {
        assumeTrue(mysql().server().isMariadb());
    }

    @Test
    void theirTextIsWhatAQueryShows() {
        database.execute("CREATE TABLE t (id INT PRIMARY KEY, u UUID, six INET6, four INET4)");
        TestApp app = start();
        Random random = new Random(20270102);
        database.execute(IntStream.range(0, 400)
                .mapToObj(id -> "(%d, '%s', '%s', '%d.0.%d.0')"
                        .formatted(
                                id,
                                id % 2 == 0 ? ID : "123e4567-e89b-12d3-a456-426614174000",
                                address(random),
                                id / 2,
                                id % 7))
                .collect(Collectors.joining(", ", "INSERT INTO t VALUES ", "")));
        List<Row> logged =
                app.events(RowChange.class).stream().map(RowChange::after).toList();
        Copy copy = new Copy();
        start(copy).awaitDelivery();
        List<Row> queried =
                copy.events().stream().map(event -> ((RowChange) event).after()).toList();

        for (String column : List.of("u", "six", "four")) {
            List<String> shown =
                    database.jdbc().queryForList("SELECT concat(" + column + ") FROM t ORDER BY id", String.class);
            assertThat(logged).map(row -> row.get(column, String.class)).isEqualTo(shown);
            assertThat(queried).map(row -> row.get(column, String.class)).isEqualTo(shown);
        }
        Row first = logged.get(0);
        assertThat(first.get("u", UUID.class)).hasToString(ID);
        assertThat(first.get("four")).isEqualTo(new byte[4]).isEqualTo(first.get("four", byte[].class));
        Row ofBytes = Row.of(new HashMap<>(first.asMap()));
        assertThat(first).isEqualTo(ofBytes).hasSameHashCodeAs(ofBytes);
    }

    private static String address(Random random) {
        int zeros = random.nextInt(8);
        return IntStream.range(0, 8)
                .mapToObj(
                        i -> i < zeros ? "0" : List.of("0", "ffff", "1", "db8").get(random.nextInt(4)))
                .collect(Collectors.joining(":"));
    }

    @Test
    void aBacklogIsReadByTheTypesThatItsColumnsHad() {
        start(new Durable()).close();
        database.execute(
                "CREATE TABLE t (a UUID, b BINARY(4))",
                "INSERT INTO t VALUES ('" + ID + "', 'abcd')",
                "ALTER TABLE t RENAME COLUMN a TO b, CHANGE b a INET4, ADD c INET6",
                "INSERT INTO t VALUES ('" + ID + "', '1.2.3.4', '::1')",
                "DROP TABLE t");
        Durable durable = new Durable();
        start(durable).awaitDelivery();

        assertThat(durable.events())
                .map(event -> ((RowChange) event).after())
                .map(row -> row.asMap().keySet().stream()
                        .map(column -> row.get(column, String.class))
                        .toList())
                .containsExactly(List.of(ID, "abcd"), List.of(ID, "1.2.3.4", "::1"));
    }

    @Test
    void aReplicaGetsTheirTextUnlessItsColumnHoldsBytes() {
        database.execute(
                "CREATE TABLE t (id UUID PRIMARY KEY, address INET6, raw INET4)",
                "INSERT INTO t VALUES ('" + ID + "', '::1', '1.2.3.4')");
        TestDatabase postgres = closing(new PostgresDatabase());
        TestDatabase sqlite = closing(new SqliteDatabase());
        postgres.execute("CREATE TABLE t (id text PRIMARY KEY, address inet, raw bytea)");
        sqlite.execute("CREATE TABLE t (id TEXT PRIMARY KEY, address TEXT, raw BLOB)");
        TestApp app = start(
                "observer.replicas.p.url=" + postgres.url(), "observer.replicas.p.tables=t",
                "observer.replicas.s.url=" + sqlite.url(), "observer.replicas.s.tables=t");
        app.awaitDelivery();
        app.execute("UPDATE t SET address = '2001:db8::1'");

        for (TestDatabase target : List.of(postgres, sqlite)) {
            TestApp.eventually(() -> assertThat(target.jdbc()
                            .query(
                                    "SELECT * FROM t",
                                    (row, n) ->
                                            row.getString(1) + " " + row.getString(2) + " " + row.getBytes(3).length))
                    .containsExactly(ID + " 2001:db8::1 4"));
        }
    }
}
