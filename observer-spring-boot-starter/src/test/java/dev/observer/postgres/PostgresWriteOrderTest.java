package dev.observer.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.CatchUp;
import dev.observer.DatabaseEvent;
import dev.observer.Position;
import dev.observer.RowChange;
import dev.observer.support.DatabaseTest;
import dev.observer.support.Mirror;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Writes that happen within another statement, and so before its own rows have been logged. */
class PostgresWriteOrderTest extends DatabaseTest {

    private static final long SEED = Long.getLong("seed", 1);

    private static final String[] TABLES = {
        "CREATE TABLE plain (id int PRIMARY KEY, v int)",
        "CREATE TABLE child (id int PRIMARY KEY, v int REFERENCES plain ON UPDATE CASCADE ON DELETE CASCADE)",
        "CREATE TABLE split (id int PRIMARY KEY, v int) PARTITION BY RANGE (id)",
        "CREATE TABLE low PARTITION OF split FOR VALUES FROM (MINVALUE) TO (5)",
        "CREATE TABLE high (v int, id int NOT NULL)",
        "ALTER TABLE split ATTACH PARTITION high FOR VALUES FROM (5) TO (MAXVALUE)",
        "CREATE TABLE piece (id int PRIMARY KEY, v int REFERENCES split ON UPDATE CASCADE ON DELETE SET NULL)",
        // Under logical decoding this one keeps its trigger.
        "CREATE TABLE derived (id int PRIMARY KEY, v int, twice int GENERATED ALWAYS AS (v * 2) STORED)"
    };
    private static final List<String> OBSERVED = List.of("plain", "child", "split", "piece", "derived");

    private static final String[] FUNCTIONS = {"""
        CREATE FUNCTION meddle(near int) RETURNS int LANGUAGE plpgsql AS $$
        DECLARE
            target text := (ARRAY['plain', 'child', 'split', 'piece', 'derived'])[1 + floor(random() * 5)];
        BEGIN
            IF pg_trigger_depth() < 3 AND random() < 0.6 THEN
                EXECUTE format(CASE floor(random() * 3)
                    WHEN 0 THEN 'UPDATE %I SET v = floor(random() * 10) WHERE abs(id - $1) < 2'
                    WHEN 1 THEN 'DELETE FROM %I WHERE id = $1'
                    ELSE 'INSERT INTO %I (id, v) VALUES ($1, $1)' END, target) USING near + floor(random() * 3)::int - 1;
            END IF;
            RETURN near;
        EXCEPTION WHEN integrity_constraint_violation OR triggered_data_change_violation THEN
            RETURN near;
        END $$""", """
        CREATE FUNCTION meddling() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
            PERFORM meddle(coalesce(NEW.id, OLD.id, 3));
            RETURN CASE WHEN TG_OP = 'DELETE' THEN OLD ELSE NEW END;
        END $$"""};
    private static final List<String> TRIGGERS = List.of(
            "TRIGGER after_row AFTER INSERT OR UPDATE OR DELETE ON %s FOR EACH ROW",
            "TRIGGER \" first\" AFTER INSERT OR DELETE ON %s FOR EACH ROW",
            "TRIGGER before_row BEFORE INSERT OR UPDATE OR DELETE ON %s FOR EACH ROW",
            "TRIGGER after_all AFTER INSERT OR UPDATE OR DELETE ON %s FOR EACH STATEMENT",
            "CONSTRAINT TRIGGER late AFTER INSERT OR UPDATE ON %s INITIALLY DEFERRED FOR EACH ROW");

    private static final String[] NUMBERED_LINES = {
        "CREATE TABLE t (id int PRIMARY KEY, v int)",
        "CREATE FUNCTION numbered() RETURNS trigger LANGUAGE plpgsql AS"
                + " 'BEGIN UPDATE t SET v = 0 WHERE id IN (NEW.id, NEW.id + 1) AND v IS NULL; RETURN NULL; END'",
        "CREATE TRIGGER numbered AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION numbered()"
    };

    @Override
    protected TestDatabase newDatabase() {
        return new PostgresDatabase();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "*", "plain, piece"})
    void aCopyFollowsRandomWritesWhileAnotherClientAddsTriggers(String bulkTables) throws SQLException {
        database.execute(TABLES);
        database.execute(FUNCTIONS);
        TestApp app = start("observer.postgres.bulk-tables=" + bulkTables);
        Random random = new Random(SEED);
        Mirror mirror = new Mirror();
        try (Connection connection = DriverManager.getConnection(database.url());
                Statement statement = connection.createStatement()) {
            statement.execute("SELECT setseed(" + random.nextDouble() + ")");
            boolean hasMerge = connection.getMetaData().getDatabaseMajorVersion() >= 15;
            connection.setAutoCommit(false);
            for (int round = 0; round < Integer.getInteger("rounds", 8); round++) {
                for (int step = 0; step < 80; step++) {
                    Savepoint savepoint = connection.setSavepoint();
                    try {
                        statement.execute(write(random, hasMerge));
                    } catch (SQLException refused) {
                        assertThat(refused.getSQLState()).matches("2[137].*");
                        connection.rollback(savepoint);
                    }
                    if (random.nextInt(3) > 0) {
                        connection.commit();
                    }
                }
                connection.commit();
                app.events().forEach(mirror::apply);
                OBSERVED.forEach(table -> mirror.assertEquals(app.jdbc(), table));
                for (String table : OBSERVED) {
                    String trigger = TRIGGERS.get(random.nextInt(TRIGGERS.size()));
                    statement.execute("DROP TRIGGER IF EXISTS "
                            + trigger.replaceAll(".*TRIGGER (.*) (AFTER|BEFORE) .*", "$1") + " ON " + table);
                    if (random.nextInt(3) > 0) {
                        statement.execute("CREATE " + trigger.formatted(table) + " EXECUTE FUNCTION meddling()");
                    }
                }
                connection.commit();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "observer.exclude-columns=t.secret", "observer.postgres.bulk-tables=t"})
    void aStatementsRowsComeBeforeWhatItsTriggerWrites(String setting) {
        database.execute(NUMBERED_LINES);
        if (!setting.isEmpty()) {
            database.execute("ALTER TABLE t ADD secret text");
        }
        TestApp app = setting.isEmpty() ? start() : start(setting);

        app.execute("INSERT INTO t (id) VALUES (1), (2)");

        assertThat(app.events(RowChange.class))
                .map(change -> change.operation() + " " + change.key().get("id"))
                .containsExactly("INSERT 1", "INSERT 2", "UPDATE 1", "UPDATE 2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "t"})
    void aSortedTransactionCanBeReadInPagesAndFromAnyOfItsChanges(String bulkTables) {
        database.execute(NUMBERED_LINES);
        database.execute("ALTER TABLE t ADD twice int GENERATED ALWAYS AS (v * 2) STORED");
        TestApp app = start("observer.postgres.bulk-tables=" + bulkTables);
        Position position = app.observer().currentPosition();
        app.execute("INSERT INTO t (id) SELECT generate_series(1, 1500)");
        List<DatabaseEvent> live = app.events();

        List<DatabaseEvent> paged = new ArrayList<>();
        CatchUp page;
        do {
            page = app.observer().changesSince(position, 700);
            paged.addAll(page.events());
            position = page.position();
        } while (page.hasMore());

        Mirror mirror = new Mirror();
        paged.forEach(mirror::apply);
        mirror.assertEquals(app.jdbc(), "t");
        assertThat(ids(paged)).hasSize(3000).doesNotHaveDuplicates().isEqualTo(ids(live));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "*"})
    void serializableWritersOfDifferentTablesDoNotConflictInTheLog(String bulkTables) throws SQLException {
        database.execute(NUMBERED_LINES);
        database.execute(
                "CREATE TABLE parent (id int PRIMARY KEY)",
                "CREATE TABLE child (id int REFERENCES parent ON DELETE CASCADE)",
                "INSERT INTO parent VALUES (1)",
                "INSERT INTO child VALUES (1)");
        TestApp app = start("observer.postgres.bulk-tables=" + bulkTables);
        try (Connection first = DriverManager.getConnection(database.url());
                Connection second = DriverManager.getConnection(database.url());
                Statement one = first.createStatement();
                Statement other = second.createStatement()) {
            one.execute("BEGIN ISOLATION LEVEL SERIALIZABLE; INSERT INTO t (id) VALUES (1), (2)");
            other.execute("BEGIN ISOLATION LEVEL SERIALIZABLE; DELETE FROM parent");
            one.execute("INSERT INTO t (id) VALUES (3), (4); COMMIT");
            other.execute("COMMIT");
        }

        assertThat(app.events(RowChange.class)).hasSize(10);
    }

    private static List<String> ids(List<DatabaseEvent> events) {
        return events.stream()
                .filter(RowChange.class::isInstance)
                .map(event -> ((RowChange) event).id())
                .toList();
    }

    private static String write(Random random, boolean hasMerge) {
        String table = OBSERVED.get(random.nextInt(OBSERVED.size()));
        int from = random.nextInt(9);
        int to = from + random.nextInt(4);
        String sql = switch (random.nextInt(hasMerge ? 11 : 10)) {
            case 0, 1 -> "INSERT INTO @t (id, v) SELECT g, g FROM @series g ON CONFLICT (id) DO UPDATE SET v = @v";
            case 2 -> "UPDATE @t SET v = @v WHERE @rows";
            case 3 -> "UPDATE @t SET id = (id + 5) % 12 WHERE @rows";
            case 4 -> "DELETE FROM @t WHERE @rows";
            case 5 ->
                "WITH gone AS (DELETE FROM @t WHERE @rows RETURNING id) INSERT INTO @t (id, v) SELECT id, @v FROM gone";
            case 6 ->
                "WITH unread AS (DELETE FROM @t WHERE @rows), other AS (UPDATE plain SET v = @v WHERE id = @v)"
                        + " INSERT INTO derived (id, v) SELECT g, g FROM @series g ON CONFLICT DO NOTHING";
            case 7 -> "INSERT INTO @t (id, v) SELECT meddle(g), g FROM @series g ON CONFLICT DO NOTHING";
            case 8 -> "DELETE FROM @t WHERE @rows RETURNING meddle(id)";
            case 9 -> "INSERT INTO high (id, v) SELECT g + 5, g FROM @series g ON CONFLICT DO NOTHING";
            default ->
                "MERGE INTO @t t USING @series g ON t.id = g WHEN MATCHED AND g % 2 = 0 THEN DELETE"
                        + " WHEN MATCHED THEN UPDATE SET v = @v WHEN NOT MATCHED THEN INSERT (id, v) VALUES (g, g)";
        };
        return sql.replace("@t", table)
                .replace("@series", "generate_series(" + from + ", " + to + ")")
                .replace("@rows", "id BETWEEN " + from + " AND " + to)
                .replace("@v", String.valueOf(random.nextInt(10)));
    }
}
