package dev.observer.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.observer.ChangeContext;
import dev.observer.support.OnDatabases;
import dev.observer.support.Sql;
import dev.observer.support.TestApp;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A context reaches every kind of write, and the application cannot tell that it is sent. */
@OnDatabases
public class ContextContract extends ContextFixture {

    @Test
    void reachesAWriteBehindACommentAndABatch() throws Exception {
        assertCredited(
                startWithTable(ONE_CONNECTION),
                sql("/* why */ INSERT INTO t SELECT id, '' FROM (SELECT %d AS id) n"),
                (connection, id) -> insertBatch(connection, id, id));
    }

    @Test
    void aClosedContextMarksNoLaterWrite() {
        TestApp app = startWithTable();
        app.transaction().executeWithoutResult(status -> {
            try (ChangeContext ignored = ChangeContext.with("user", "writer")) {
                app.jdbc().update("INSERT INTO t VALUES (1, '')");
            }
            try (ChangeContext ignored = ChangeContext.with("user", "reader")) {
                app.jdbc().queryForList("SELECT id FROM t");
            }
            app.jdbc().update("INSERT INTO t VALUES (2, '')");
        });
        assertThat(users(app)).containsExactly("writer", "nobody");
    }

    @Test
    void aLateWriteHasTheContextThatWasClosedLast() {
        TestApp app = startWithTable();
        app.transaction().executeWithoutResult(status -> {
            List.of("a", "b", "a")
                    .forEach(user -> ChangeContext.with("user", user).close());
            app.jdbc().update("INSERT INTO t VALUES (1, '')");
        });
        assertThat(users(app)).containsExactly("a");
    }

    @Test
    void anAutocommitBatchThatFailsKeepsWhatItWouldWithoutObserver() throws Exception {
        TestApp app = startWithTable(ONE_CONNECTION);
        List<String> kept;
        try (Connection plain = database.connect()) {
            kept = failingBatch(plain);
        }
        assertThat(Integer.parseInt(kept.get(1))).as("rows before the failure").isPositive();
        database.execute("DELETE FROM t");
        app.events();

        try (Connection connection = app.connect()) {
            as("a", (observed, id) -> assertThat(failingBatch(observed)).isEqualTo(kept), connection, 0);
            assertThat(users(app)).hasSize(Integer.parseInt(kept.get(1))).containsOnly("a");
            Sql.run(connection, "INSERT INTO t VALUES (0, '')");
        }
        assertThat(users(app)).containsExactly("nobody");
    }

    /** The error's state, and the number of rows that the batch has left. */
    private static List<String> failingBatch(Connection connection) throws SQLException {
        Sql.run(connection, "INSERT INTO t VALUES (600, '')");
        SQLException failure = catchThrowableOfType(SQLException.class, () -> insertBatch(connection, 1, 600));
        return List.of(
                String.valueOf(failure.getSQLState()),
                Sql.column(connection, "SELECT count(*) FROM t").get(0));
    }

    private static void insertBatch(Connection connection, int first, int last) throws SQLException {
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO t VALUES (?, '')")) {
            for (int id = first; id <= last; id++) {
                insert.setInt(1, id);
                insert.addBatch();
            }
            insert.executeBatch();
        }
    }

    @Test
    void aStatementThatRefusesATransactionStillRuns() throws Exception {
        TestApp app = startWithTable(ONE_CONNECTION);
        try (ChangeContext ignored = ChangeContext.with("user", "a")) {
            Stream.of(database.maintenance(), "INSERT INTO t VALUES (1, '')", database.maintenance())
                    .forEach(app::execute);
        }
        app.execute("INSERT INTO t VALUES (2, '')");
        assertThat(users(app)).containsExactly("a", "nobody");
    }
}
