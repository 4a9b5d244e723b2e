package dev.observer.sqlite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeSet;
import dev.observer.DatabaseEvent;
import dev.observer.RowChange;
import dev.observer.setup.ObservedDatabase;
import dev.observer.support.DatabaseTest;
import dev.observer.support.Sql;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Without a pool, a connection builds its triggers only once it may need them. */
class SqliteUnpooledTest extends DatabaseTest {

    private final List<DatabaseEvent> events = new CopyOnWriteArrayList<>();
    private ObservedDatabase observed;

    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase();
    }

    @BeforeEach
    void observe() {
        database.execute(
                "CREATE TABLE t (id INTEGER PRIMARY KEY, a UNIQUE, b UNIQUE)",
                "CREATE TABLE u (id INTEGER PRIMARY KEY)",
                "CREATE TABLE written (id)",
                "CREATE VIEW both_tables AS SELECT id FROM t UNION ALL SELECT id FROM u",
                "INSERT INTO t VALUES (1, 1, 1), (2, 2, 2), (3, 3, 3)",
                "INSERT INTO u VALUES (2), (3), (4)");
        observed = closing(
                ObservedDatabase.of(new DriverManagerDataSource(database.url())).start());
        observed.observer().subscribe(events::add, "*");
    }

    @Test
    void buildsNoTriggersForAPlainQuery() throws SQLException {
        ThreadLocal<Connection> physical = new ThreadLocal<>();
        DriverManagerDataSource source = new DriverManagerDataSource(database.url()) {
            @Override
            public Connection getConnection() throws SQLException {
                Connection connection = super.getConnection();
                physical.set(connection);
                return connection;
            }
        };
        ObservedDatabase second =
                closing(ObservedDatabase.of(source).tables("t").start());
        try (Connection connection = second.dataSource().getConnection()) {
            assertThat(Sql.column(connection, "SELECT t.id FROM t JOIN u USING (id) WHERE a IN (1, 2)"))
                    .containsExactly("2");

            assertThat(Sql.column(physical.get(), "SELECT name FROM sqlite_temp_master"))
                    .isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT id FROM t",
                "SELECT t.id FROM t, u WHERE a IN (1, 2) ORDER BY 1",
                "SELECT t.id FROM t LEFT JOIN u ON u.id = t.b GROUP BY t.a",
                "SELECT id FROM t UNION ALL SELECT id FROM u",
                "SELECT (SELECT id FROM u WHERE id = t.id) FROM t",
                "SELECT id FROM t WHERE a = 1 OR b = 3",
                "SELECT id FROM t WHERE CASE id WHEN 1 THEN 1 ELSE id IN u END",
                "SELECT u.id FROM t RIGHT JOIN u USING (id)",
                "SELECT id FROM both_tables",
                "SELECT id FROM main.both_tables",
                "SELECT both_tables.id FROM u, both_tables"
            })
    void capturesWritesWithinAQueryAndDoesNotAbortIt(String query) throws SQLException {
        List<String> expected;
        try (Connection other = database.connect()) {
            expected = Sql.column(other, query);
        }
        for (boolean autoCommit : List.of(true, false)) {
            List<String> read = new ArrayList<>();
            try (Connection connection = observed.dataSource().getConnection()) {
                if (!autoCommit) {
                    connection.setAutoCommit(false);
                }
                try (Statement statement = connection.createStatement();
                        ResultSet rows = statement.executeQuery(query)) {
                    while (rows.next()) {
                        read.add(rows.getString(1));
                        Sql.run(connection, "INSERT INTO written VALUES (1)");
                    }
                }
                connection.setAutoCommit(true);
            }
            assertThat(read).isEqualTo(expected);
        }

        assertThat(observed.observer().awaitDelivery(TestApp.TIMEOUT)).isTrue();
        assertThat(events)
                .filteredOn(event -> !(event instanceof ChangeSet))
                .hasOnlyElementsOfType(RowChange.class)
                .hasSize(2 * expected.size());
    }
}
