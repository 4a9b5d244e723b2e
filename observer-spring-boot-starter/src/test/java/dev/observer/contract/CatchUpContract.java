package dev.observer.contract;

import static dev.observer.support.Backend.LOGICAL;
import static dev.observer.support.Backend.MYSQL;
import static dev.observer.support.Backend.POSTGRES;
import static dev.observer.support.Backend.SQLITE;
import static dev.observer.support.Backend.SQLITE_DURABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.CatchUp;
import dev.observer.ChangeContext;
import dev.observer.ChangeContextProvider;
import dev.observer.DatabaseEvent;
import dev.observer.Position;
import dev.observer.RowChange;
import dev.observer.support.ContractTest;
import dev.observer.support.OnDatabases;
import dev.observer.support.Sql;
import dev.observer.support.TestApp;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Catching up from a position, and changes' contexts, on every database. */
@OnDatabases({SQLITE, SQLITE_DURABLE, POSTGRES, LOGICAL, MYSQL})
public class CatchUpContract extends ContractTest {
    private static final Position NOWHERE = Position.parse("1-1-1");

    @Test
    void returnsWhatFollowsAPositionAPageAtATime() {
        database.execute("CREATE TABLE other (id INTEGER)");
        TestApp app = startWithTable();
        CatchUp start = app.observer().changesSince(NOWHERE, 10);
        assertThat(start.tooOld()).isTrue();
        app.execute(
                "INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')",
                "INSERT INTO other VALUES (1)",
                "ALTER TABLE t ADD COLUMN w TEXT");
        List<RowChange> live = app.events(RowChange.class);

        CatchUp first = app.observer().changesSince(start.position(), 2, "t");
        assertThat(first.events())
                .extracting(DatabaseEvent::position)
                .containsExactly(live.get(0).position(), live.get(1).position());
        assertThat(first.hasMore()).isTrue();
        CatchUp second =
                app.observer().changesSince(Position.parse(first.position().toString()), 2, "t");
        assertThat(second.events()).map(TestApp::text).containsExactly("INSERT t {id=3, v=c}", "ALTERED t [id, v, w]");
        assertThat(second.hasMore()).isFalse();
        CatchUp none = app.observer().changesSince(second.position(), 2);
        assertThat(none.events()).isEmpty();
        assertThat(none.tooOld()).isFalse();
    }

    @Test
    void saysWhenAPositionIsTooOldOrInventedAndComesToNoHarm() {
        TestApp app = startWithTable(
                "observer.log.retention=100ms", "observer.delivery.buffer-size=8KB", "observer.tables=t");
        app.execute("INSERT INTO t VALUES (0, '')");
        Position old = app.events().get(0).position();
        IntStream.range(1, 20).forEach(id -> app.execute("INSERT INTO t VALUES (" + id + ", '')"));
        assertThat(app.heard()).hasSize(19);
        TestApp.eventually(
                () -> assertThat(app.observer().changesSince(old, 100).tooOld()).isTrue());

        assertThat(app.observer()
                        .changesSince(Position.parse(old.toString().replaceFirst("-\\d+-", "-999999-")), 100)
                        .tooOld())
                .isTrue();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> app.observer().changesSince(old, 1, "other"))
                .withMessageContaining("not observed");
        app.execute("DELETE FROM t WHERE id = 0");
        assertThat(app.heard()).containsExactly("DELETE t {id=0, v=}");
    }

    @Test
    void aContextFollowsItsChangesAndNeverTheConnectionsNextUser() {
        TestApp app = startWithTable("spring.datasource.hikari.maximum-pool-size=1");
        try (ChangeContext ignored = ChangeContext.with("user", "o'hara & é=")) {
            app.execute("INSERT INTO t VALUES (1, '')");
            assertThatThrownBy(() -> app.execute("INSERT INTO t VALUES (1, '')"))
                    .isInstanceOf(IllegalStateException.class);
        }
        app.execute("INSERT INTO t VALUES (2, '')");
        app.transaction().executeWithoutResult(status -> {
            ChangeContext.with("user", "lingers").close();
            app.jdbc().update("INSERT INTO t VALUES (3, '')");
        });
        app.transaction().executeWithoutResult(status -> app.jdbc().update("INSERT INTO t VALUES (4, '')"));
        assertThat(app.events(RowChange.class))
                .extracting(RowChange::context)
                .containsExactly(Map.of("user", "o'hara & é="), Map.of(), Map.of("user", "lingers"), Map.of());
    }

    @Test
    void aContextIsRightAcrossSavepoints() throws SQLException {
        TestApp app = startWithTable();
        try (Connection connection = app.connect()) {
            try (ChangeContext ignored = ChangeContext.with("step", "1")) {
                Sql.run(
                        connection,
                        "BEGIN",
                        "INSERT INTO t VALUES (1, '')",
                        "SAVEPOINT s",
                        "INSERT INTO t VALUES (8, '')");
            }
            try (ChangeContext ignored = ChangeContext.with("step", "2")) {
                Sql.run(
                        connection,
                        "INSERT INTO t VALUES (9, '')",
                        "ROLLBACK TO s",
                        "INSERT INTO t VALUES (2, '')",
                        "SAVEPOINT s");
            }
            Sql.run(
                    connection,
                    "INSERT INTO t VALUES (9, '')",
                    "ROLLBACK TO s",
                    "INSERT INTO t VALUES (3, '')",
                    "COMMIT");
        }
        assertThat(app.events(RowChange.class))
                .extracting(RowChange::context)
                .containsExactly(Map.of("step", "1"), Map.of("step", "2"), Map.of());
    }

    @Test
    void providersValuesReachOtherInstancesAndDurableListenersAndOneThatThrowsFailsNoWrite() {
        ChangeContextProvider provider = () -> Map.of("user", "provided", "trace", "7");
        ChangeContextProvider broken = () -> {
            throw new IllegalStateException("no request");
        };
        DurableContract.Index index = new DurableContract.Index();
        TestApp other = startWithTable(index);
        try (ChangeContext ignored = ChangeContext.with("user", "ann")) {
            start(provider, broken).execute("INSERT INTO t VALUES (1, '')");
        }
        assertThat(Stream.concat(
                        other.events(RowChange.class).stream(),
                        index.events().stream().map(RowChange.class::cast)))
                .extracting(RowChange::context)
                .containsExactly(Map.of("user", "ann", "trace", "7"), Map.of("user", "ann", "trace", "7"));
    }
}
