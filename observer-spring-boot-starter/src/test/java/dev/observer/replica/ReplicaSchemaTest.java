package dev.observer.replica;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.util.ObjectUtils;

/** Values go by name, and never into a column that only shares it. */
@ParameterizedClass
@EnumSource(Pair.Pairing.class)
@Tag("slow")
class ReplicaSchemaTest {
    private static final String USERS =
            "CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT, \"temp\" TEXT, email TEXT)";
    private static final String ROW =
            "INSERT INTO users (id, name, \"temp\", email) VALUES (#, 'ann', 'old', 'a@example.com')";
    private static final String DROP = "ALTER TABLE users DROP COLUMN \"temp\"";
    private static final String ADD = "ALTER TABLE users ADD COLUMN \"temp\" TEXT";
    private static final String OLD = "SELECT id FROM users WHERE 'old' IN (name, \"temp\", email)";

    private final Pair pair;

    ReplicaSchemaTest(Pair.Pairing pairing) {
        this.pair = new Pair(pairing);
    }

    @AfterEach
    void close() {
        pair.close();
    }

    private void startWithARow() {
        pair.both(USERS);
        pair.start().execute(ROW.replace("#", "1"));
        pair.awaitEqual("users");
    }

    @Test
    void aColumnThatIsDroppedAndAddedAgainNeverGetsItsNamesakesValues() {
        startWithARow();
        pair.writeWhileDown(ROW.replace("#", "2"), DROP, ADD);
        pair.target.execute(
                DROP, ADD, "CREATE UNIQUE INDEX refuses_old ON users ((CASE \"temp\" WHEN 'old' THEN 1 END))");
        pair.start();
        pair.awaitRows(
                "SELECT * FROM users",
                "{email=a@example.com, id=1, name=ann, temp=null}",
                "{email=a@example.com, id=2, name=ann, temp=null}");

        // Now it is the last column, so that not even the order of the names changes. The target goes first.
        pair.app.execute("UPDATE users SET \"temp\" = 'old' WHERE id = 1");
        pair.awaitEqual("users");
        pair.stop();
        pair.target.execute("DROP INDEX refuses_old", DROP, ADD);
        pair.start().execute(ROW.replace("#", "3"));
        pair.awaitEqual("users");
        pair.app.execute(DROP, ADD);
        pair.awaitRows(OLD);

        // And the source first.
        pair.app.execute(DROP, ADD, "UPDATE users SET \"temp\" = 'new'");
        pair.awaitEqual("users");
        pair.stop();
        pair.target.execute(DROP, ADD);
        pair.start();
        pair.awaitEqual("users");
    }

    @Test
    void aLoneDropPausesItOnlyWhereTheTargetLacksTheColumn() {
        startWithARow();
        pair.target.execute(DROP);
        pair.app.execute(ROW.replace("#", "2"));
        pair.awaitPause("lacks the columns [temp]", "observer.replicas.r.exclude-columns");

        pair.start("observer.replicas.r.exclude-columns=users.temp");
        pair.awaitRows("SELECT email FROM users", "{email=a@example.com}", "{email=a@example.com}");

        pair.target.execute(ADD);
        pair.writeWhileDown(DROP, "INSERT INTO users VALUES (3, 'bo', 'b@example.com')");
        pair.start();
        pair.awaitRows("SELECT * FROM users WHERE id = 3", "{email=b@example.com, id=3, name=bo, temp=null}");
    }

    @Test
    void followsRenamesSwappedNamesAndARebuild() {
        startWithARow();
        String[] swap = {
            "ALTER TABLE users RENAME COLUMN name TO x",
            "ALTER TABLE users RENAME COLUMN email TO name",
            "ALTER TABLE users RENAME COLUMN x TO email"
        };
        pair.writeWhileDown(ObjectUtils.addObjectToArray(swap, ROW.replace("#", "2"), 0));
        pair.target.execute(swap);
        pair.start();
        pair.awaitRows("SELECT name FROM users", "{name=a@example.com}", "{name=a@example.com}");

        String[] rebuild = {
            "CREATE TABLE rebuilt (email TEXT, id INTEGER PRIMARY KEY, nick TEXT)",
            "INSERT INTO rebuilt SELECT name, id, email FROM users",
            "DROP TABLE users",
            "ALTER TABLE rebuilt RENAME TO users"
        };
        pair.writeWhileDown(ObjectUtils.addObjectToArray(rebuild, ROW.replace("#", "3"), 0));
        pair.start();
        pair.awaitPause("lacks the columns [nick]");
        pair.target.execute(rebuild);
        pair.awaitEqual("users");

        pair.app.execute("ALTER TABLE users RENAME TO people", "DELETE FROM people WHERE id = 1");
        pair.awaitPause("lacks the tables", "people");
        pair.target.execute("ALTER TABLE users RENAME TO people");
        pair.awaitEqual("people");
    }

    @Test
    void waitsForTheTargetsFirstMigrationAndForEqualVersions(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("V1__make.sql"), USERS + ";");
        Flyway theirs = Flyway.configure()
                .dataSource(pair.target.url(), null, null)
                .locations("filesystem:" + folder)
                .load();
        String[] flyway = {"spring.flyway.enabled=true", "spring.flyway.locations=filesystem:" + folder};
        pair.start(flyway).execute(ROW.replace("#", "1"));
        pair.awaitPause("lacks the tables");
        assertThat(theirs.migrate().migrationsExecuted).isEqualTo(1);
        pair.awaitEqual("users");

        Files.writeString(folder.resolve("V2__data.sql"), "UPDATE users SET name = name || '!';");
        pair.start(flyway).execute(ROW.replace("#", "2"));
        pair.awaitPause("source's Flyway version is 2 and the target's is 1");
        assertThat(Pair.rows(pair.target, "SELECT name FROM users")).containsExactly("{name=ann}");

        pair.start(flyway[0], flyway[1], "observer.replicas.r.check-flyway-version=false");
        pair.awaitEqual("users");
        pair.start(flyway);
        Flyway.configure().configuration(theirs.getConfiguration()).load().migrate();
        pair.awaitRows("SELECT name FROM users", "{name=ann!}", "{name=ann}");
    }
}
