package dev.observer.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.DatabaseObserver;
import dev.observer.RowChange;
import dev.observer.Subscription;
import dev.observer.support.ContractTest;
import dev.observer.support.Gate;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.RowMapper;

/** Live queries on every database. */
@OnDatabases
public class LiveQueryContract extends ContractTest {
    public static final RowMapper<String> FIRST = (row, number) -> row.getString(1);

    private final List<List<String>> results = new CopyOnWriteArrayList<>();

    @Test
    void findsItsTablesThroughJoinsViewsAndSubqueriesAndSkipsEqualResults() {
        database.execute(
                "CREATE TABLE tags (id INTEGER PRIMARY KEY, tag TEXT)",
                "CREATE TABLE hidden (id INTEGER PRIMARY KEY)",
                "CREATE TABLE other (id INTEGER)",
                "CREATE VIEW tagged AS SELECT * FROM tags");
        TestApp app = startWithTable("observer.tables=");
        Subscription watch = app.observer()
                .watch(
                        "SELECT " + database.concat("v", "tag")
                                + " FROM t JOIN tagged USING (id) WHERE id > ? AND id NOT IN (SELECT id FROM hidden)",
                        List.of(0),
                        FIRST,
                        results::add);
        assertThat(results).containsExactly(List.of());
        for (String write : List.of(
                "INSERT INTO t VALUES (1, 'a')",
                "INSERT INTO tags VALUES (1, '!')",
                "INSERT INTO other VALUES (1)",
                "UPDATE t SET v = 'b'",
                "INSERT INTO hidden VALUES (1)")) {
            app.execute(write);
            app.awaitDelivery();
        }
        watch.close();
        app.execute("DELETE FROM hidden");
        assertThat(app.events(RowChange.class)).extracting(RowChange::table).doesNotContain("other");
        assertThat(results).containsExactly(List.of(), List.of("a!"), List.of("b!"), List.of());
    }

    @Test
    void skipsEqualResultsOfRowsThatHaveNoEquals() {
        TestApp app = startWithTable();
        app.execute("INSERT INTO t VALUES (1, 'a')");
        List<Object> calls = new CopyOnWriteArrayList<>();
        app.observer().watch("SELECT id FROM t", List.of(), (row, number) -> new Object(), calls::add);
        app.execute("UPDATE t SET v = 'b'");
        app.awaitDelivery();
        assertThat(calls).hasSize(1);
    }

    @Test
    void aStuckConsumerStallsNothingAndThenGetsOnlyTheLatest() {
        TestApp app = startWithTable();
        Gate gate = closing(new Gate());
        String count = "SELECT count(*) FROM t";
        app.observer().watch(count, List.of(), FIRST, rows -> {
            results.add(rows);
            if (!rows.contains("0")) {
                gate.pass();
            }
        });
        AtomicReference<List<String>> other = new AtomicReference<>();
        app.observer().watch(count, List.of(), FIRST, other::set);
        app.execute("INSERT INTO t VALUES (0, '')");
        gate.awaitArrival();
        IntStream.range(1, 30).forEach(id -> app.execute("INSERT INTO t VALUES (" + id + ", '')"));
        TestApp.eventually(() -> assertThat(other).hasValue(List.of("30")));
        gate.open();
        assertThat(app.events(RowChange.class)).hasSize(30);
        assertThat(results).containsExactly(List.of("0"), List.of("1"), List.of("30"));
    }

    @Test
    void missesNoCommitThatRacesWithItsStart() {
        TestApp app = startWithTable("observer.tables=");
        AtomicBoolean written = new AtomicBoolean();
        app.execute("INSERT INTO t VALUES (1, 'a')");
        app.observer()
                .watch(
                        "SELECT v FROM t",
                        List.of(),
                        (row, number) -> {
                            if (!written.getAndSet(true)) {
                                app.execute("UPDATE t SET v = 'b'");
                            }
                            return row.getString(1);
                        },
                        results::add);
        app.awaitDelivery();
        assertThat(results).last().isEqualTo(List.of("b"));
    }

    @Test
    void startedInATransactionOnAPoolOfOneItSeesOnlyWhatIsCommitted() {
        TestApp app = startWithTable("spring.datasource.hikari.maximum-pool-size=1");
        app.transaction().executeWithoutResult(status -> {
            app.jdbc().update("INSERT INTO t VALUES (1, 'a')");
            app.observer().watch("SELECT v FROM t", List.of(), FIRST, results::add);
            status.setRollbackOnly();
        });
        app.awaitDelivery();
        assertThat(results).containsExactly(List.of());
    }

    @Test
    void reportsErrorsOnceAndRecoversAndFollowsARedefinedView() {
        database.execute("CREATE TABLE u (v TEXT)", "INSERT INTO u VALUES ('u')");
        TestApp app = startWithTable("observer.tables=");
        app.execute("CREATE VIEW w AS SELECT v FROM t");
        List<RuntimeException> errors = new CopyOnWriteArrayList<>();
        app.observer().watch("SELECT v FROM w", List.of(), FIRST, results::add, errors::add);
        app.execute("DROP VIEW w");
        app.awaitDelivery();
        app.awaitDelivery();
        assertThat(errors).singleElement().isInstanceOf(DataAccessException.class);
        app.execute("CREATE VIEW w AS SELECT v FROM u");
        app.awaitDelivery();
        app.execute("UPDATE u SET v = 'changed'");
        app.awaitDelivery();
        assertThat(results).containsExactly(List.of(), List.of("u"), List.of("changed"));
    }

    @Test
    void refusesWhatItCannotFollow() {
        DatabaseObserver observer = startWithTable("observer.exclude-tables=t").observer();
        assertThatThrownBy(() -> observer.watch("SELECT v FROM t", List.of(), FIRST, results::add))
                .hasMessageContaining("excluded");
        assertThatThrownBy(() -> observer.watch("DELETE FROM t RETURNING v", List.of(), FIRST, results::add))
                .hasMessageContaining("only reads");
        assertThatThrownBy(() -> observer.watch("SELECT v FROM absent", List.of(), FIRST, results::add))
                .isInstanceOf(DataAccessException.class);
        assertThat(results).isEmpty();
    }
}
