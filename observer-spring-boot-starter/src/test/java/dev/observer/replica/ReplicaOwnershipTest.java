package dev.observer.replica;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.DurableConsumers;
import dev.observer.support.DatabaseTest;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** A replica never destroys what is not its own. */
@ParameterizedClass
@EnumSource(names = {"SQLITE_TO_POSTGRES", "POSTGRES_TO_SQLITE"})
class ReplicaOwnershipTest extends DatabaseTest {
    private static final String TABLE = "CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)";

    private final Pair.Pairing pairing;
    private final Pair pair;

    ReplicaOwnershipTest(Pair.Pairing pairing) {
        this.pairing = pairing;
        this.pair = closing(new Pair(pairing));
    }

    /** A third database. */
    @Override
    protected TestDatabase newDatabase() {
        return pairing.source.create();
    }

    @Test
    void refusesRowsThatWereThereUnlessToldToOverwrite() {
        pair.both(TABLE);
        pair.source.execute("INSERT INTO t VALUES (1, 'ours')");
        pair.target.execute("INSERT INTO t VALUES (1, 'theirs'), (2, 'theirs')");
        pair.start();
        pair.awaitPause("has rows that this replica did not put there", "observer.replicas.r.overwrite");
        pair.awaitRows("SELECT v FROM t", "{v=theirs}", "{v=theirs}");
        pair.start("observer.replicas.r.overwrite=true");
        pair.awaitEqual("t");
    }

    @Test
    void refusesASecondSourceEvenIfToldToOverwrite() {
        pair.both(TABLE);
        database.execute(TABLE);
        pair.start().execute("INSERT INTO t VALUES (1, 'a')");
        pair.awaitEqual("t");
        closing(Pair.push(database, pair.target, "observer.replicas.r.overwrite=true"))
                .awaitState(Pair.REPLICA, DurableConsumers.State.PAUSED, "another source pushes");
        pair.awaitEqual("t");
    }

    @Test
    void sourcesWithIdsShareATableAndTouchOnlyTheirOwnRows() {
        for (TestDatabase source : List.of(pair.source, database)) {
            source.execute(TABLE, "INSERT INTO t VALUES (1, 'a'), (2, 'b')");
        }
        pair.target.execute(
                "CREATE TABLE t (shop TEXT, id INTEGER, v TEXT, PRIMARY KEY (shop, id))",
                "INSERT INTO t VALUES ('neither', 1, 'theirs')");
        TestApp north = pair.start("observer.replicas.r.source-column=shop", "observer.replicas.r.source-id=north");
        TestApp south = closing(Pair.push(
                database,
                pair.target,
                "observer.replicas.r.source-column=shop",
                "observer.replicas.r.source-id=south"));
        north.awaitDelivery();
        south.awaitDelivery();
        north.execute("DELETE FROM t WHERE id = 1", "UPDATE t SET id = 3");
        south.execute("UPDATE t SET v = 'c' WHERE id = 2");
        north.consumers().resnapshot(Pair.REPLICA);
        north.awaitDelivery();
        pair.awaitRows(
                "SELECT * FROM t",
                "{id=1, shop=neither, v=theirs}",
                "{id=1, shop=south, v=a}",
                "{id=2, shop=south, v=c}",
                "{id=3, shop=north, v=b}");
    }

    @Test
    void refusesACycleOfThreeAndOfOne() {
        pair.both(TABLE);
        database.execute(TABLE);
        pair.start().execute("INSERT INTO t VALUES (1, 'a')");
        pair.awaitEqual("t");
        closing(Pair.push(pair.target, database));
        TestApp.eventually(
                () -> assertThat(Pair.rows(database, "SELECT v FROM t")).containsExactly("{v=a}"));
        try (TestApp back = Pair.push(database, pair.source, "observer.replicas.r.overwrite=true")) {
            back.awaitState(Pair.REPLICA, DurableConsumers.State.PAUSED, "cycle");
        }
        closing(Pair.push(database, database))
                .awaitState(Pair.REPLICA, DurableConsumers.State.PAUSED, "the source itself");
    }

    @Test
    void refusesATableWithoutAKeyThatOthersReferTo() {
        pair.both(
                "CREATE TABLE notes (v TEXT UNIQUE)",
                "CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT REFERENCES notes (v))");
        pair.start();
        pair.awaitPause("notes has no key", "Give it a primary key");
    }

    @Test
    void resyncsAfterAGapAndAfterTheTargetWasRestored() {
        pair.both(TABLE);
        pair.start("observer.log.retention=100ms").execute("INSERT INTO t VALUES (1, 'a')");
        pair.awaitEqual("t");
        Object old = pair.target.jdbc().queryForObject("SELECT tx FROM observer_replica", Long.class);
        pair.app.execute("UPDATE t SET v = 'b'");
        pair.awaitEqual("t");
        String log = pairing.source == Pair.Kind.SQLITE ? "observer_log" : "observer.log";
        TestApp.eventually(
                () -> assertThat(Pair.rows(pair.source, "SELECT 1 FROM " + log)).isEmpty());
        pair.stop();
        pair.target.execute("UPDATE t SET v = 'a'", "UPDATE observer_replica SET tx = " + old);
        pair.start();
        pair.awaitRows("SELECT v FROM t", "{v=b}");
    }

    @Test
    void refusesBadSettingsAtStartUp() {
        assertThatThrownBy(() -> pair.start("observer.replicas.r.url=jdbc:h2:mem:x"))
                .rootCause()
                .hasMessageContaining("observer.replicas.r.url is not the JDBC URL");
        assertThatThrownBy(() -> pair.start("observer.replicas.r.tables="))
                .rootCause()
                .hasMessageContaining("observer.replicas.r.tables is not set");
        assertThatThrownBy(() -> pair.start("observer.replicas.r.source-id=x"))
                .rootCause()
                .hasMessageContaining("only one of source-id and source-column");
        assertThatThrownBy(() -> pair.start("observer.replicas.r.exclude-colums=t.v"))
                .rootCause()
                .hasMessageContaining("exclude-colums is not one of Observer's properties");
    }
}
