package dev.observer.replica;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.support.ContractTest;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A replica goes on without a column that it excludes, whatever the column comes to be called. Listeners still get it. */
@OnDatabases
class WithheldColumnContract extends ContractTest {

    private static final String EXCLUDE = "observer.replicas.r.exclude-columns=users.token";

    private TestDatabase target;
    private TestApp app;

    @BeforeEach
    void copyOneRow() {
        target = closing(Pair.Kind.SQLITE.create());
        String users = "CREATE TABLE users (id INTEGER PRIMARY KEY, token TEXT)";
        target.execute(users);
        database.execute(users, "INSERT INTO users VALUES (1, 'hush')");
        app = closing(Pair.push(database, target, EXCLUDE, "test.record=true", "observer.tables=*"));
        awaitRows("users", "{id=1, token=null}");
    }

    @Test
    void followsItWhenItIsRenamedWithItsTable() {
        migrate("ALTER TABLE users RENAME COLUMN token TO api_key", "ALTER TABLE users RENAME TO account");
        app.execute("INSERT INTO account VALUES (2, 'hush')");

        awaitRows("account", "{api_key=null, id=1}", "{api_key=null, id=2}");
        assertThat(app.heardRows()).containsExactly("INSERT account {id=2, api_key=hush}");
    }

    @Test
    void followsItWhenANewColumnTakesItsNameWhileTheReplicaIsDown() {
        app.close();
        String[] migration = {
            "ALTER TABLE users RENAME COLUMN token TO api_key", "ALTER TABLE users ADD COLUMN token TEXT"
        };
        target.execute(migration);
        database.execute(migration);
        closing(Pair.push(database, target, EXCLUDE)).execute("INSERT INTO users VALUES (2, 'hush', 'hush')");

        awaitRows("users", "{api_key=null, id=1, token=null}", "{api_key=null, id=2, token=null}");
    }

    @Test
    void followsItIntoARebuiltTable() {
        migrate(
                "CREATE TABLE users_new (id INTEGER PRIMARY KEY, api_key TEXT)",
                "INSERT INTO users_new SELECT id, token FROM users",
                "DROP TABLE users",
                "ALTER TABLE users_new RENAME TO users");
        app.execute("INSERT INTO users VALUES (2, 'hush')");

        awaitRows("users", "{api_key=null, id=1}", "{api_key=null, id=2}");
    }

    private void migrate(String... statements) {
        target.execute(statements);
        app.execute(statements);
    }

    private void awaitRows(String table, String... rows) {
        TestApp.eventually(
                () -> assertThat(Pair.rows(target, "SELECT * FROM " + table)).containsExactly(rows));
    }
}
