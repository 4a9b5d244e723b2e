package dev.observer.sqlite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.ChangeSet;
import dev.observer.support.DatabaseTest;
import dev.observer.support.Sql;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A subscriber to a table that was not observed gets a gap only if a transaction is writing at that moment. Each test
 * runs with another table observed, and with none.
 */
class SqliteLateSubscriberTest extends DatabaseTest {

    private static final String WRITES_NOTHING = "CREATE TABLE IF NOT EXISTS late (id INTEGER PRIMARY KEY)";

    private final List<String> heard = new CopyOnWriteArrayList<>();
    private TestApp app;

    @Override
    protected TestDatabase newDatabase() {
        TestDatabase made = new SqliteDatabase("journal_mode=WAL&busy_timeout=200");
        made.execute(WRITES_NOTHING, "CREATE TABLE other (id INTEGER PRIMARY KEY)");
        return made;
    }

    @ParameterizedTest
    @ValueSource(strings = {"other", ""})
    void hasNoGapAfterAStatementThatWroteNothing(String observed) throws SQLException {
        Connection connection = connect(observed);
        Sql.run(connection, WRITES_NOTHING, "DROP TABLE IF EXISTS absent");

        assertHearsTheNextWrite(connection);
    }

    @ParameterizedTest
    @ValueSource(strings = {"other", ""})
    void hasNoGapAfterAStatementThatFailed(String observed) throws SQLException {
        Connection connection = connect(observed);
        assertThatThrownBy(() -> Sql.run(connection, "INSERT INTO absent VALUES (1)"))
                .hasMessageContaining("absent");

        assertHearsTheNextWrite(connection);
    }

    @ParameterizedTest
    @ValueSource(strings = {"other", ""})
    void hasNoGapAfterAWriteThatFoundTheFileLocked(String observed) throws SQLException {
        Connection connection = connect(observed);
        try (Connection locking = app.connect();
                PreparedStatement insert = connection.prepareStatement("INSERT INTO late VALUES (7)")) {
            Sql.run(locking, "BEGIN IMMEDIATE");
            assertThatThrownBy(insert::execute).hasMessageContaining("SQLITE_BUSY");
            Sql.run(locking, "ROLLBACK");

            assertHearsTheNextWrite(connection);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"other", ""})
    void hasNoGapAfterATransactionThatWroteNothing(String observed) throws SQLException {
        Connection connection = connect(observed);
        connection.setAutoCommit(false);
        Sql.run(connection, WRITES_NOTHING);
        connection.commit();

        subscribe();
        Sql.run(connection, "INSERT INTO late VALUES (1)");
        connection.commit();

        assertThat(heard()).containsExactly("INSERT late {id=1}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"other", ""})
    void hasNoGapAfterASavepointThatWroteNothing(String observed) throws SQLException {
        Connection connection = connect(observed);
        Sql.run(connection, "SAVEPOINT s", WRITES_NOTHING, "RELEASE s");

        assertHearsTheNextWrite(connection);
    }

    @ParameterizedTest
    @ValueSource(strings = {"other", ""})
    void hasAGapWhileATransactionIsWriting(String observed) throws SQLException {
        Connection connection = connect(observed);
        Sql.run(connection, "BEGIN", "INSERT INTO late VALUES (1)", WRITES_NOTHING);

        subscribe();
        Sql.run(connection, "COMMIT");

        assertThat(heard()).containsExactly("MISSED late");
    }

    @ParameterizedTest
    @ValueSource(strings = {"other", ""})
    void hasAGapWhileAWritesResultsAreBeingRead(String observed) throws SQLException {
        try (Statement statement = connect(observed).createStatement();
                ResultSet rows = statement.executeQuery("INSERT INTO late VALUES (1), (2) RETURNING id")) {
            assertThat(rows.next()).isTrue();
            subscribe();
        }

        assertThat(heard()).containsExactly("MISSED late");
        assertThat(database.jdbc().queryForList("SELECT id FROM late", Integer.class))
                .containsExactly(1, 2);
    }

    private Connection connect(String observed) throws SQLException {
        app = start("observer.tables=" + observed);
        return closing(app.connect());
    }

    private void subscribe() {
        app.observer()
                .subscribe(
                        event -> {
                            if (!(event instanceof ChangeSet)) {
                                heard.add(TestApp.text(event));
                            }
                        },
                        "late");
    }

    private void assertHearsTheNextWrite(Connection connection) throws SQLException {
        subscribe();
        Sql.run(connection, "INSERT INTO late VALUES (1)");

        assertThat(heard()).containsExactly("INSERT late {id=1}");
    }

    private List<String> heard() {
        app.awaitDelivery();
        return heard;
    }

    @ParameterizedTest
    @ValueSource(strings = {"other", ""})
    void abortsNoQueryAndHasAGapOnlyIfThatConnectionWritesToItsTable(String observed) throws SQLException {
        database.execute("INSERT INTO other VALUES (1), (2), (3)");
        Connection connection = connect(observed);
        int read = 0;
        try (ResultSet rows =
                connection.createStatement().executeQuery("SELECT id FROM other UNION ALL SELECT id FROM late")) {
            rows.next();
            subscribe();
            do {
                Sql.run(connection, "UPDATE other SET id = id WHERE id = " + ++read);
            } while (read < 2 && rows.next());
            app.awaitDelivery();
            assertThat(heard).isEmpty();

            Sql.run(connection, "INSERT INTO late VALUES (4)");
            while (rows.next()) {
                read++;
            }
        }
        Sql.run(connection, "INSERT INTO late VALUES (5)");
        app.awaitDelivery();

        assertThat(read).isEqualTo(4);
        assertThat(heard).startsWith("MISSED late", "INSERT late {id=5}");
    }
}
