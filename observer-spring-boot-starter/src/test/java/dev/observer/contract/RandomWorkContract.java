package dev.observer.contract;

import static dev.observer.support.Backend.LOGICAL;
import static dev.observer.support.Backend.MYSQL;
import static dev.observer.support.Backend.POSTGRES;
import static dev.observer.support.Backend.SQLITE;
import static dev.observer.support.Backend.SQLITE_DURABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.observer.internal.jdbc.SqlCall;
import dev.observer.support.ContractTest;
import dev.observer.support.Mirror;
import dev.observer.support.OnDatabases;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.Sql;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random work on several connections: the events must rebuild the tables, and all results must equal a twin's. */
@OnDatabases({SQLITE, SQLITE_DURABLE, POSTGRES, LOGICAL, MYSQL})
public class RandomWorkContract extends ContractTest {

    private static final int FOREIGN = 3;
    private static final List<String> TABLES = List.of("a", "b", "c", "d", "e");

    enum Via {
        EXECUTE,
        UPDATE,
        PREPARED,
        BATCH
    }

    enum Ending {
        AUTO_COMMIT,
        COMMIT,
        ROLLBACK,
        TEXT_COMMIT,
        TEXT_ROLLBACK,
        ABANDON
    }

    record Command(String sql, Via via) {}

    record Episode(int client, Ending ending, List<Command> commands) {}

    static IntStream seeds() {
        return IntStream.rangeClosed(1, 20);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void eventsRebuildTheTablesAndResultsEqualATwins(int seed) throws SQLException {
        TestDatabase twin = closing(newDatabase());
        for (TestDatabase each : List.of(database, twin)) {
            each.execute(
                    "CREATE TABLE a (id INTEGER PRIMARY KEY, u INTEGER UNIQUE, n INTEGER DEFAULT 0, x1 TEXT)",
                    "CREATE TABLE b (id INTEGER PRIMARY KEY, u INTEGER " + own().foreignKey() + ", n INTEGER)",
                    "CREATE TABLE c (id INTEGER, u INTEGER, n INTEGER)");
            each.execute(seed % 2 == 0 ? own().extras().toArray(String[]::new) : new String[0]);
        }
        try (TestApp app = database.start(settings());
                Clients ours = new Clients(app::connect);
                Clients theirs = new Clients(twin::connect)) {
            Mirror mirror = new Mirror();
            for (Episode episode : episodes(seed)) {
                if (episode.client() == FOREIGN) {
                    String ddl = episode.commands().get(0).sql();
                    assertThat(succeeds(database, ddl)).as(ddl).isEqualTo(succeeds(twin, ddl));
                    if (database instanceof PostgresDatabase) {
                        // Only so does the event come before later rows.
                        app.observer().refreshSchema();
                    }
                } else {
                    assertThat(ours.play(episode)).as("%s", episode).isEqualTo(theirs.play(episode));
                }
            }
            app.observer().refreshSchema();
            app.events().forEach(mirror::apply);
            assertMirrored(mirror, database);
        }
    }

    private OwnSql own() {
        return OwnSql.of(backend);
    }

    /** With nothing stored in the file, another client's DDL cannot be told from its writes, and would be a gap. */
    private Object[] settings() {
        return backend == SQLITE ? new Object[] {"observer.sqlite.other-writers=ignore"} : new Object[0];
    }

    private static void assertMirrored(Mirror mirror, TestDatabase database) {
        for (String table : TABLES) {
            if (succeeds(database, "SELECT * FROM " + table)) {
                mirror.assertEquals(database.jdbc(), table);
            } else {
                assertThat(mirror.tables()).doesNotContain(table);
            }
        }
    }

    private static boolean succeeds(TestDatabase database, String sql) {
        return catchThrowable(() -> database.execute(sql)) == null;
    }

    private List<Episode> episodes(int seed) {
        Random random = new Random(seed);
        return Stream.generate(() -> episode(random)).limit(60).toList();
    }

    private Episode episode(Random random) {
        if (random.nextInt(12) == 0) {
            // One change per table between two looks, which is all that a mirror can follow without reading again.
            return new Episode(
                    FOREIGN,
                    Ending.AUTO_COMMIT,
                    List.of(new Command(
                            "ALTER TABLE " + pick(random, TABLES) + " ADD COLUMN f" + random.nextInt(1000) + " TEXT",
                            Via.EXECUTE)));
        }
        Ending ending = pick(random, List.of(Ending.values()));
        List<Command> commands = new ArrayList<>();
        for (int left = 1 + random.nextInt(7); left > 0; left--) {
            int kind = random.nextInt(10);
            String template = kind == 0
                    ? pick(random, ddl())
                    : kind < 3 && ending != Ending.AUTO_COMMIT ? pick(random, savepoints()) : pick(random, writes());
            String sql = Pattern.compile("[#@]")
                    .matcher(template)
                    .replaceAll(mark -> mark.group().equals("#")
                            ? "" + (1 + random.nextInt(8))
                            : pick(random, TABLES.subList(0, 4)));
            commands.add(
                    new Command(sql, sql.contains("RETURNING") ? Via.PREPARED : pick(random, List.of(Via.values()))));
        }
        return new Episode(random.nextInt(FOREIGN), ending, commands);
    }

    private List<String> writes() {
        return Stream.concat(
                        Stream.concat(own().writes().stream(), own().upsertsAndReturns().stream()),
                        Stream.of(
                                "INSERT INTO @ (id, u) VALUES (#, #)",
                                "INSERT INTO a (id, u) VALUES (#, #), (#, #)",
                                "INSERT INTO b (id, u) SELECT id + #, id FROM a WHERE id < #",
                                "UPDATE @ SET u = # WHERE id = #",
                                "UPDATE @ SET id = # WHERE id = #",
                                "UPDATE @ SET n = # WHERE id > #",
                                "UPDATE a SET x1 = 'v#'",
                                "DELETE FROM @ WHERE id = #"))
                .toList();
    }

    private static List<String> savepoints() {
        return List.of("SAVEPOINT s", "SAVEPOINT s", "ROLLBACK TO s", "ROLLBACK TO s", "RELEASE SAVEPOINT s");
    }

    private static List<String> ddl() {
        return List.of(
                "ALTER TABLE @ ADD COLUMN x# TEXT",
                "ALTER TABLE @ ADD COLUMN x1 TEXT",
                "ALTER TABLE @ DROP COLUMN x1",
                "ALTER TABLE @ RENAME COLUMN x1 TO x#",
                "CREATE TABLE IF NOT EXISTS d (n INTEGER, u INTEGER UNIQUE, id INTEGER PRIMARY KEY)",
                "DROP TABLE IF EXISTS d",
                "ALTER TABLE d RENAME TO e",
                "DROP TABLE IF EXISTS e");
    }

    private static <T> T pick(Random random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** Connections that stay open across episodes. */
    private static final class Clients implements AutoCloseable {

        private final SqlCall<Connection> source;
        private final Map<Integer, Connection> open = new HashMap<>();

        Clients(SqlCall<Connection> source) {
            this.source = source;
        }

        List<String> play(Episode episode) throws SQLException {
            if (!open.containsKey(episode.client())) {
                open.put(episode.client(), source.call());
            }
            Connection connection = open.get(episode.client());
            // Makes both sides load the present schema, since an error's wording depends on what a connection has
            // cached.
            Sql.column(connection, "SELECT count(*) FROM a");
            boolean text = episode.ending().name().startsWith("TEXT");
            connection.setAutoCommit(text || episode.ending() == Ending.AUTO_COMMIT);
            List<String> outcomes = new ArrayList<>();
            if (text) {
                Sql.run(connection, "BEGIN");
            }
            episode.commands().forEach(command -> outcomes.add(outcome(connection, command)));
            switch (episode.ending()) {
                case COMMIT -> connection.setAutoCommit(true);
                case ROLLBACK -> connection.rollback();
                case TEXT_COMMIT -> Sql.run(connection, "COMMIT");
                case TEXT_ROLLBACK -> Sql.run(connection, "ROLLBACK");
                case ABANDON -> open.remove(episode.client()).close();
                case AUTO_COMMIT -> {}
            }
            if (!connection.isClosed()) {
                connection.setAutoCommit(true);
            }
            return outcomes;
        }

        private static String outcome(Connection connection, Command command) {
            String sql = command.sql();
            try (Statement statement =
                    command.via() == Via.PREPARED ? connection.prepareStatement(sql) : connection.createStatement()) {
                Object result = switch (command.via()) {
                    case EXECUTE -> statement.execute(sql) + " " + statement.getUpdateCount();
                    case UPDATE -> statement.executeUpdate(sql);
                    case PREPARED ->
                        ((PreparedStatement) statement).execute()
                                ? Sql.column(statement.getResultSet())
                                : statement.getUpdateCount();
                    case BATCH -> {
                        statement.addBatch(sql);
                        yield Arrays.toString(statement.executeBatch());
                    }
                };
                // For any other statement SQLite's driver repeats the count of whatever the physical connection wrote
                // last.
                return sql.matches("(INSERT|UPDATE|DELETE|REPLACE).*") ? result.toString() : "done";
            } catch (SQLException failure) {
                // MySQL's messages name the connection and the database.
                return failure.getClass().getSimpleName() + " "
                        + failure.getMessage().replaceAll("\\(conn=\\d+\\)|test_(logical_)?\\p{XDigit}{8}", "");
            }
        }

        @Override
        public void close() throws SQLException {
            for (Connection connection : open.values()) {
                connection.close();
            }
        }
    }
}
