package dev.observer.sqlite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangesMissed;
import dev.observer.DatabaseEvent;
import dev.observer.support.DatabaseTest;
import dev.observer.support.Mirror;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.sqlite.core.Codes;

/** Triggers and foreign keys that come between a row's change and its logging. */
class SqliteNestedWritesTest extends DatabaseTest {

    private static final long SEED = Long.getLong("seed", 1);
    private static final List<String> KEYS = List.of(
            "(id INTEGER PRIMARY KEY, a INTEGER %s, b INTEGER, u INTEGER UNIQUE)",
            "(id INT PRIMARY KEY, a INTEGER %s, b INTEGER, u INTEGER UNIQUE)",
            "(id INT PRIMARY KEY, a INTEGER %s, b INTEGER, u INTEGER UNIQUE) WITHOUT ROWID");
    private static final List<String> SELF_REFERENCES = List.of(
            "",
            "REFERENCES @t ON UPDATE CASCADE ON DELETE CASCADE",
            "REFERENCES @t ON UPDATE SET NULL ON DELETE SET NULL");
    private static final List<String> TRIGGERS = List.of(
            "BEFORE UPDATE OF a, id ON @t BEGIN UPDATE @t SET b = b + 1 WHERE id = OLD.id; END",
            "BEFORE DELETE ON @t BEGIN UPDATE @t SET b = -b WHERE id >= OLD.id; END",
            "BEFORE UPDATE OF id ON @t BEGIN DELETE FROM @t WHERE id = NEW.id AND id <> OLD.id; END",
            "BEFORE UPDATE OF u ON @t WHEN NEW.u % 3 = 0 BEGIN SELECT RAISE(IGNORE); END",
            "BEFORE UPDATE OF u ON @t BEGIN UPDATE @c SET n = n + 1 WHERE t = OLD.id; END",
            "AFTER UPDATE OF a ON @t BEGIN UPDATE @t SET b = b + 10 WHERE id = NEW.id; END",
            "AFTER UPDATE ON @c BEGIN UPDATE @t SET b = b + 1 WHERE id = NEW.t; END",
            "BEFORE UPDATE OF u ON @c BEGIN UPDATE @t SET b = b * 2 % 101 WHERE u = NEW.u; END",
            "AFTER DELETE ON @c BEGIN UPDATE @t SET b = b - 1; END",
            "AFTER DELETE ON @c BEGIN INSERT INTO @t SELECT OLD.t, NULL, 0, NULL"
                    + " WHERE OLD.t NOT IN (SELECT id FROM @t) AND OLD.t NOT NULL; END",
            "AFTER UPDATE OF t ON @c BEGIN INSERT INTO @t SELECT OLD.t, NULL, 0, NULL"
                    + " WHERE OLD.t NOT IN (SELECT id FROM @t) AND OLD.t NOT NULL; END");
    private static final String[] FAILING = {
        "CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)",
        "CREATE TABLE child (t INTEGER REFERENCES t ON UPDATE CASCADE ON DELETE CASCADE)",
        "CREATE TRIGGER moved AFTER UPDATE ON child BEGIN SELECT RAISE(FAIL, 'no'); END",
        "CREATE TRIGGER gone AFTER DELETE ON child BEGIN SELECT RAISE(FAIL, 'no'); END",
        "INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')",
        "INSERT INTO child VALUES (1), (2)"
    };

    enum Writer {
        APPLICATION,
        DURABLE_APPLICATION,
        OTHER_PROGRAM
    }

    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase();
    }

    @ParameterizedTest
    @EnumSource
    void aCopyFollowsRandomWritesToRandomSchemas(Writer writer) throws SQLException {
        Random random = new Random(SEED + writer.name().hashCode());
        int schemas = Integer.getInteger("schemas", 12);
        for (int i = 0; i < schemas; i++) {
            database.execute(schema(random, i));
        }
        TestApp app = start(writer);
        Mirror mirror = new Mirror();
        for (int i = 0; i < schemas; i++) {
            try (Connection connection = connect(app, writer)) {
                for (int step = 0; step < 150; step++) {
                    connection.setAutoCommit(step % 10 < 2);
                    attempt(connection, named(write(random), i));
                }
                connection.setAutoCommit(true);
            }
            List<DatabaseEvent> events = app.events();
            assertThat(events.stream().filter(ChangesMissed.class::isInstance)).isEmpty();
            events.forEach(mirror::apply);
            mirror.assertEquals(app.jdbc(), "t" + i);
            mirror.assertEquals(app.jdbc(), "c" + i);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aFailureWithinACascadeIsAGapOnlyWhenItKeepsTheParentsChange(Writer writer) throws SQLException {
        database.execute(FAILING);
        TestApp app = start(writer);
        try (Connection connection = connect(app, writer)) {
            attempt(connection, "UPDATE OR IGNORE t SET id = 3 WHERE id = 1");
            attempt(connection, "UPDATE t SET id = 4 WHERE id = 3");
            assertThat(app.events()).isNotEmpty().noneMatch(ChangesMissed.class::isInstance);

            for (String failing : List.of("UPDATE t SET id = 5 WHERE id = 1", "DELETE FROM t WHERE id = 2")) {
                attempt(connection, failing);
                assertThat(app.events(ChangesMissed.class))
                        .singleElement()
                        .satisfies(gap -> assertThat(gap.tables()).containsExactly("t"));
            }
        }
    }

    @Test
    void anotherProgramsTempTriggerIsAGapOnlyWhenItRewritesTheRow() throws SQLException {
        database.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)");
        TestApp app = start(Writer.OTHER_PROGRAM);
        try (Connection connection = connect(app, Writer.OTHER_PROGRAM)) {
            attempt(
                    connection,
                    "CREATE TEMP TRIGGER tidy AFTER INSERT ON t BEGIN UPDATE t SET v = trim(v) WHERE v <> trim(v); END");
            attempt(connection, "INSERT INTO t VALUES (1, 'a')");
            assertThat(app.events()).isNotEmpty().noneMatch(ChangesMissed.class::isInstance);

            attempt(connection, "INSERT INTO t VALUES (2, ' b')");
            assertThat(app.events(ChangesMissed.class)).hasSize(1);
        }
    }

    @Test
    void anOrdinarySchemaGetsNoFurtherTriggers() {
        database.execute(
                "CREATE TABLE t (id INTEGER PRIMARY KEY, parent REFERENCES t ON DELETE CASCADE, at)",
                "CREATE TABLE child (t REFERENCES t ON UPDATE CASCADE ON DELETE SET NULL)",
                "CREATE TRIGGER stamp AFTER UPDATE ON t BEGIN UPDATE t SET at = 1 WHERE id = NEW.id; END");
        TestApp app = start();

        List<String> triggers = app.transaction().execute(status -> {
            app.jdbc().update("INSERT INTO t (id) VALUES (1)");
            return app.jdbc().queryForList("SELECT sql FROM sqlite_temp_master WHERE type = 'trigger'", String.class);
        });

        assertThat(triggers).hasSize(6).noneMatch(sql -> sql.contains("SELECT"));
    }

    @Test
    void followsATableOfTwoThousandColumnsAndLeavesItsCountsAlone() throws SQLException {
        StringBuilder columns = new StringBuilder();
        for (int i = 1; i < 2000; i++) {
            columns.append(", c").append(i);
        }
        database.execute(
                "CREATE TABLE t (id INTEGER PRIMARY KEY" + columns + ")",
                "CREATE TRIGGER stamp BEFORE UPDATE OF c1 ON t BEGIN UPDATE t SET c1999 = 1; END");
        TestApp app = start();
        try (Connection connection = app.connect();
                Statement statement = connection.createStatement()) {
            statement.executeUpdate("INSERT INTO t (id) VALUES (1)");
            assertThat(statement.executeUpdate("UPDATE t SET c1 = 1")).isEqualTo(2);
        }

        Mirror mirror = new Mirror();
        app.events().forEach(mirror::apply);
        mirror.assertEquals(app.jdbc(), "t");
    }

    private TestApp start(Writer writer) {
        if (writer != Writer.APPLICATION) {
            ((SqliteDatabase) database).durable();
        }
        return start();
    }

    private Connection connect(TestApp app, Writer writer) throws SQLException {
        return writer == Writer.OTHER_PROGRAM
                ? DriverManager.getConnection(database.url() + "&transaction_mode=IMMEDIATE")
                : app.connect();
    }

    private static String[] schema(Random random, int number) {
        List<String> schema = new ArrayList<>();
        schema.add("CREATE TABLE @t " + KEYS.get(number % 3).formatted(SELF_REFERENCES.get(number / 3 % 3)));
        schema.add("CREATE TABLE @c (t INTEGER REFERENCES @t ON UPDATE CASCADE ON DELETE CASCADE,"
                + " u INTEGER REFERENCES @t (u) ON UPDATE CASCADE ON DELETE SET NULL, n INTEGER)");
        for (String trigger : TRIGGERS) {
            if (random.nextInt(5) < 2) {
                schema.add("CREATE TRIGGER @t_" + schema.size() + " " + trigger);
            }
        }
        return schema.stream().map(sql -> named(sql, number)).toArray(String[]::new);
    }

    private static String write(Random random) {
        int id = random.nextInt(8);
        int other = random.nextInt(8);
        String rows = " WHERE id BETWEEN " + id + " AND " + (id + random.nextInt(3));
        return switch (random.nextInt(12)) {
            case 0, 1 -> "INSERT INTO @t VALUES (%d, NULL, 0, %d)".formatted(id, other);
            case 2 -> "INSERT INTO @t VALUES (%d, %1$d, 0, NULL) ON CONFLICT (id) DO UPDATE SET a = id".formatted(id);
            case 3, 4 -> "INSERT INTO @c SELECT id, u, 0 FROM @t" + rows;
            case 5 -> "UPDATE @t SET id = " + other + rows;
            case 6 -> "UPDATE OR IGNORE @t SET id = (id + " + other + ") % 8" + rows;
            case 7 -> "UPDATE @t SET a = " + other + rows;
            case 8 -> "UPDATE OR IGNORE @t SET u = " + other + rows;
            case 9 -> "UPDATE @t SET a = a, id = id" + rows;
            case 10 -> "UPDATE @t SET u = u + 1, b = 7, id = (id + 1) % 8" + rows;
            default -> "DELETE FROM @t" + rows;
        };
    }

    private static String named(String sql, int number) {
        return sql.replace("@t", "t" + number).replace("@c", "c" + number);
    }

    private static void attempt(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException failure) {
            if (failure.getErrorCode() != Codes.SQLITE_CONSTRAINT) {
                throw failure;
            }
        }
    }
}
