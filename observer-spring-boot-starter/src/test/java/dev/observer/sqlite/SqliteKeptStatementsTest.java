package dev.observer.sqlite;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.SQLExceptionOverride;
import dev.observer.ChangesMissed;
import dev.observer.RowChange;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.setup.ObservedDatabase;
import dev.observer.support.DatabaseTest;
import dev.observer.support.RecordingDataSource;
import dev.observer.support.Sql;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.ObjectUtils;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteLimits;

/** Writes whose compiled form is kept must go as they do on a bare pool. Each pool has one connection. */
class SqliteKeptStatementsTest extends DatabaseTest {

    private static final String INSERT = "INSERT INTO t VALUES (?, ?)";
    private static final String RETURNING = "INSERT INTO t VALUES (?, ?), (?, ?) RETURNING *";

    private final List<String> heard = new CopyOnWriteArrayList<>();
    private ObservedDatabase observed;

    @Override
    protected TestDatabase newDatabase() {
        TestDatabase made = new SqliteDatabase("journal_mode=WAL&busy_timeout=20");
        made.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)", "CREATE TABLE warm (n)");
        return made;
    }

    private HikariDataSource pool(TestDatabase of) {
        HikariDataSource pool = closing(new HikariDataSource());
        pool.setJdbcUrl(of.url());
        pool.setMaximumPoolSize(1);
        return pool;
    }

    private DataSource observe(DataSource pool) {
        observed = closing(ObservedDatabase.of(pool).tables("t").start());
        observed.observer()
                .subscribe(
                        event -> {
                            if (event instanceof RowChange || event instanceof ChangesMissed) {
                                heard.add(TestApp.text(event));
                            }
                        },
                        "t");
        return observed.dataSource();
    }

    private List<String> heard() {
        assertThat(observed.observer().awaitDelivery(TestApp.TIMEOUT)).isTrue();
        return heard;
    }

    /** Nothing is kept until the connection's triggers are known to be committed. */
    private static void warm(DataSource source, String... texts) throws SQLException {
        try (Connection connection = source.getConnection()) {
            for (int i = 0; i < 3; i++) {
                Sql.run(connection, "INSERT INTO warm VALUES (1)");
                if (!connection.getAutoCommit()) {
                    connection.commit();
                }
            }
            for (String text : texts) {
                connection.prepareStatement(text).close();
            }
        }
    }

    /** Whether the text can be prepared while SQLite refuses to compile anything so long. */
    private static boolean isKept(DataSource pool, DataSource source, String text) throws SQLException {
        SQLiteConnection driver;
        try (Connection pooled = pool.getConnection()) {
            driver = pooled.unwrap(SQLiteConnection.class);
        }
        try (Connection connection = source.getConnection()) {
            synchronized (driver.getDatabase()) {
                driver.setLimit(SQLiteLimits.SQLITE_LIMIT_SQL_LENGTH, 10);
                try {
                    return !outcome(() -> connection.prepareStatement(text)).contains("SQLITE_TOOBIG");
                } finally {
                    driver.setLimit(SQLiteLimits.SQLITE_LIMIT_SQL_LENGTH, 1_000_000);
                }
            }
        }
    }

    private interface Scenario {
        void play(DataSource source, TestDatabase file, List<Object> seen) throws SQLException;
    }

    private void assertAlike(Scenario scenario) throws SQLException {
        assertAlike(pool -> {}, scenario);
    }

    private void assertAlike(Consumer<HikariDataSource> settings, Scenario scenario) throws SQLException {
        TestDatabase twin = closing(newDatabase());
        HikariDataSource bare = pool(twin);
        HikariDataSource pool = pool(database);
        settings.accept(bare);
        settings.accept(pool);
        DataSource source = observe(pool);
        warm(bare, INSERT, RETURNING);
        warm(source, INSERT, RETURNING);
        assertThat(isKept(bare, bare, INSERT)).isFalse();
        assertThat(isKept(pool, source, INSERT)).isTrue();
        assertThat(isKept(pool, source, RETURNING)).isTrue();

        assertThat(play(scenario, source, database)).isEqualTo(play(scenario, bare, twin));
    }

    private static List<Object> play(Scenario scenario, DataSource source, TestDatabase file) throws SQLException {
        List<Object> seen = new ArrayList<>();
        scenario.play(source, file, seen);
        seen.add(file.jdbc().queryForList("SELECT * FROM t"));
        return seen;
    }

    private static String outcome(SqlCall<Object> call) {
        try {
            Object result = call.call();
            return result instanceof Statement ? "prepared" : ObjectUtils.nullSafeToString(result);
        } catch (SQLException failure) {
            return failure.getClass().getSimpleName() + " " + failure.getErrorCode() + " " + failure.getMessage();
        }
    }

    private static PreparedStatement bind(PreparedStatement statement, Object... values) throws SQLException {
        for (int i = 0; i < values.length; i++) {
            statement.setObject(i + 1, values[i]);
        }
        return statement;
    }

    private static String insert(Connection connection, Object... values) {
        return outcome(() -> {
            try (PreparedStatement insert = connection.prepareStatement(INSERT)) {
                return bind(insert, values).executeUpdate();
            }
        });
    }

    @Test
    void nothingOfOneUseReachesTheNext() throws SQLException {
        assertAlike((source, file, seen) -> {
            try (Connection connection = source.getConnection()) {
                try (PreparedStatement first = connection.prepareStatement(INSERT, Statement.RETURN_GENERATED_KEYS)) {
                    first.setMaxRows(1);
                    first.setQueryTimeout(7);
                    first.setFetchSize(1);
                    first.closeOnCompletion();
                    seen.add(bind(first, 5, "secret").execute());
                    seen.add(Sql.column(first.getGeneratedKeys()));
                    bind(first, 6, "batched").addBatch();
                }
                try (PreparedStatement next = connection.prepareStatement(INSERT)) {
                    seen.add(List.of(next.getMaxRows(), next.getQueryTimeout(), next.getFetchSize()));
                    seen.add(List.of(next.isCloseOnCompletion(), next.getUpdateCount()));
                    seen.add(next.getParameterMetaData().getParameterCount());
                    seen.add(next.toString().replaceFirst("@\\d+", ""));
                    seen.add(Sql.column(next.getGeneratedKeys()));
                    seen.add(outcome(next::executeBatch));
                    seen.add(next.executeUpdate());
                    seen.add(Sql.column(next.getGeneratedKeys()));
                    bind(next, 7, "a").addBatch();
                    bind(next, 8, "b").addBatch();
                    seen.add(outcome(next::executeBatch));
                }
            }
        });

        assertThat(heard())
                .containsExactly(
                        "INSERT t {id=5, v=secret}",
                        "INSERT t {id=6, v=null}",
                        "INSERT t {id=7, v=a}",
                        "INSERT t {id=8, v=b}");
    }

    @Test
    void statementsOfOneTextStayApartOpenOrClosed() throws SQLException {
        assertAlike((source, file, seen) -> {
            try (Connection connection = source.getConnection()) {
                PreparedStatement closed = bind(connection.prepareStatement(INSERT), 1, "closed");
                closed.close();
                PreparedStatement one = bind(connection.prepareStatement(INSERT), 2, "one");
                PreparedStatement two = bind(connection.prepareStatement(INSERT), 3, "two");
                seen.add(outcome(closed::executeUpdate));
                seen.add(outcome(() -> bind(closed, 4, "late")));
                closed.close();
                seen.add(List.of(closed.isClosed(), one.isClosed(), two.executeUpdate(), one.executeUpdate()));
                one.close();
                two.close();
                seen.add(insert(connection, 5, "again"));
            }
        });

        assertThat(heard()).hasSize(3);
    }

    @Test
    void failsAsTheDriverDoesAndWorksAfterwards() throws SQLException {
        assertAlike((source, file, seen) -> {
            try (Connection connection = source.getConnection();
                    Connection other = file.connect()) {
                seen.add(insert(connection, 1, "a"));
                seen.add(insert(connection, 1, "duplicate"));
                // The driver closes a statement that has failed in this way.
                seen.add(insert(connection, "no number", "b"));
                seen.add(outcome(() -> connection.prepareStatement(
                        INSERT, ResultSet.TYPE_SCROLL_SENSITIVE, ResultSet.CONCUR_READ_ONLY)));
                Sql.run(other, "BEGIN IMMEDIATE");
                seen.add(insert(connection, 2, "busy"));
                Sql.run(other, "ROLLBACK");
                seen.add(insert(connection, 2, "b"));
            }
        });

        assertThat(heard()).containsExactly("INSERT t {id=1, v=a}", "INSERT t {id=2, v=b}");
    }

    @Test
    void aWriteWithReturningCommitsWhenItIsClosedHalfRead() throws SQLException {
        assertAlike((source, file, seen) -> {
            try (Connection connection = source.getConnection()) {
                try (PreparedStatement insert = connection.prepareStatement(RETURNING)) {
                    seen.add(insert.getMetaData().getColumnCount());
                    seen.add(outcome(insert::executeUpdate));
                    insert.setMaxRows(1);
                    ResultSet rows = bind(insert, 1, "a", 2, "b").executeQuery();
                    seen.add(rows.next() + rows.getString("v"));
                }
                seen.add(file.jdbc().queryForList("SELECT id FROM t"));
                try (PreparedStatement insert = connection.prepareStatement(RETURNING)) {
                    seen.add(Sql.column(bind(insert, 3, "c", 4, "d").executeQuery()));
                }
            }
        });

        assertThat(heard()).hasSize(4);
    }

    @Test
    void preparingFailsAfterDdlAsItWouldHave() throws SQLException {
        assertAlike((source, file, seen) -> {
            try (Connection connection = source.getConnection()) {
                PreparedStatement onLoan = connection.prepareStatement(INSERT);
                Sql.run(connection, "BEGIN", "ALTER TABLE t ADD COLUMN w TEXT");
                seen.add(outcome(() -> connection.prepareStatement(INSERT)));
                connection.prepareStatement("UPDATE t SET w = 1").close();
                Sql.run(connection, "ROLLBACK");
                seen.add(outcome(() -> connection.prepareStatement("UPDATE t SET w = 1")));
                seen.add(insert(connection, 1, "a"));
                Sql.run(connection, "ALTER TABLE t ADD COLUMN w TEXT");
                connection.prepareStatement("DELETE FROM t").close();
                onLoan.close();
                seen.add(outcome(() -> connection.prepareStatement(INSERT)));
                seen.add(outcome(() -> connection.prepareStatement(RETURNING)));
                Sql.run(connection, "CREATE TEMP TABLE t (id, v)");
                seen.add(insert(connection, 2, "temporary"));
            }
        });

        assertThat(heard()).containsExactly("INSERT t {id=1, v=a}");
    }

    @Test
    void followsAnotherClientsDdlAndTheConnectionsPragmas() throws SQLException {
        assertAlike((source, file, seen) -> {
            file.execute(
                    "ALTER TABLE t RENAME COLUMN v TO w",
                    "CREATE TRIGGER refuse BEFORE INSERT ON t WHEN NEW.id = 2 BEGIN SELECT RAISE(ABORT, 'no'); END");
            try (Connection connection = source.getConnection()) {
                seen.add(insert(connection, 1, "a"));
                seen.add(insert(connection, 2, "refused"));
                seen.add(insert(connection, 3, "c"));
                Sql.run(connection, "PRAGMA temp_store = MEMORY");
            }
            warm(source);
            try (Connection connection = source.getConnection()) {
                seen.add(insert(connection, 4, "d"));
                seen.add(insert(connection, 5, "e"));
            }
        });

        assertThat(heard())
                .filteredOn(text -> text.startsWith("INSERT"))
                .containsExactly(
                        "INSERT t {id=1, w=a}", "INSERT t {id=3, w=c}", "INSERT t {id=4, w=d}", "INSERT t {id=5, w=e}");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void thePoolRollsBackAndClosesWhatWasLeftOpen(boolean autoCommit) throws SQLException {
        assertAlike(pool -> pool.setAutoCommit(autoCommit), (source, file, seen) -> {
            PreparedStatement leaked;
            try (Connection connection = source.getConnection()) {
                connection.setAutoCommit(false);
                leaked = bind(connection.prepareStatement(INSERT), 1, "uncommitted");
                seen.add(leaked.executeUpdate());
            }
            seen.add(leaked.isClosed());
            try (Connection connection = source.getConnection()) {
                connection.setAutoCommit(false);
                seen.add(insert(connection, 2, "b"));
                seen.add(outcome(leaked::executeUpdate));
                connection.commit();
            }
        });

        assertThat(heard()).containsExactly("INSERT t {id=2, v=b}");
    }

    @Test
    void thePoolSeesTheirErrors() throws SQLException {
        SQLExceptionOverride evict = new SQLExceptionOverride() {
            @java.lang.Override
            public Override adjudicate(SQLException failure) {
                return Override.MUST_EVICT;
            }
        };
        assertAlike(pool -> pool.setExceptionOverride(evict), (source, file, seen) -> {
            try (Connection connection = source.getConnection()) {
                seen.add(insert(connection, 1, "a"));
                insert(connection, 1, "duplicate");
                seen.add(connection.isClosed());
            }
        });
    }

    @Test
    void keepsOnlyTheTextsLastUsed() throws SQLException {
        HikariDataSource pool = pool(database);
        DataSource source = observe(pool);
        String[] texts = IntStream.range(0, 100)
                .mapToObj(id -> "DELETE FROM t WHERE id = " + id)
                .toArray(String[]::new);

        warm(source, texts);

        assertThat(isKept(pool, source, texts[0])).isFalse();
        assertThat(isKept(pool, source, texts[99])).isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aProxyAboveOrBeneathThePoolSeesEveryStatement(boolean beneath) throws SQLException {
        RecordingDataSource proxy = closing(new RecordingDataSource(database.url()));
        HikariDataSource outer = closing(new HikariDataSource());
        outer.setDataSource(proxy);
        outer.setMaximumPoolSize(1);
        DataSource source = observe(beneath ? outer : proxy);
        warm(source, INSERT);
        proxy.takeCalls();

        try (Connection connection = source.getConnection()) {
            IntStream.range(0, 5).forEach(id -> insert(connection, id, "a"));
        }

        assertThat(proxy.takeCalls()).hasSize(5).containsOnly("INSERT");
        assertThat(heard()).hasSize(5);
    }
}
