package dev.observer.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.RowChange;
import dev.observer.support.ContractTest;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** An excluded column stays hidden through migrations and restarts, and no other is hidden with it. */
@OnDatabases
class ExclusionContract extends ContractTest {

    private static final String HIDE = "observer.exclude-columns=users.token";

    private TestApp startWithUsers(String... settings) {
        database.execute(
                "CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT, token TEXT)",
                "INSERT INTO users VALUES (1, 'ann', 'hush')");
        return start((Object[]) settings);
    }

    @Test
    void remembersARenamedColumnAndItsRenamedTableAcrossRestarts() {
        try (TestApp app = startWithUsers(HIDE)) {
            app.execute("ALTER TABLE users RENAME COLUMN token TO api_key", "ALTER TABLE users RENAME TO account");
            app.awaitDelivery();
        }
        start(HIDE).close();
        TestApp app = start(HIDE);
        app.execute("ALTER TABLE account ADD COLUMN city TEXT", "INSERT INTO account VALUES (2, 'bo', 'hush', 'x')");

        assertThat(app.heardRows()).containsExactly("INSERT account {id=2, name=bo, city=x}");
    }

    @Test
    void anUpdateOfItAloneComesWithEqualRows() {
        TestApp app = startWithUsers(HIDE);
        app.execute("UPDATE users SET token = 'other'");

        assertThat(app.events(RowChange.class))
                .singleElement()
                .satisfies(change -> assertThat(change.after()).isEqualTo(change.before()));
    }

    @Test
    void followsWhatAnotherClientRenamesWhileTheApplicationIsDown() {
        try (TestApp app = startWithUsers(HIDE)) {
            app.awaitDelivery();
        }
        database.execute(
                "ALTER TABLE users RENAME COLUMN token TO api_key",
                "ALTER TABLE users ADD COLUMN token TEXT",
                "ALTER TABLE users RENAME TO account");
        TestApp app = start(HIDE);
        app.execute("INSERT INTO account VALUES (2, 'bo', 'hush', NULL)");

        assertThat(app.heardRows())
                .singleElement()
                .asString()
                .contains("name=bo")
                .doesNotContain("hush");
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void hidesItInTheCopyThatRebuildsItsTableAndSaysSo(CapturedOutput output) {
        try (TestApp app = startWithUsers(HIDE)) {
            app.execute(
                    "CREATE TABLE users_new (digest TEXT, id INTEGER PRIMARY KEY, name TEXT)",
                    "INSERT INTO users_new (name, digest, id) SELECT u.name, lower(u.token), u.id FROM users u",
                    "DROP TABLE users",
                    "ALTER TABLE users_new RENAME TO users");
            app.observer().refreshSchema();
            assertThat(app.heardRows()).containsExactly("INSERT users_new {id=1, name=ann}");
        }
        TestApp app = start(HIDE);
        app.execute("DELETE FROM users");

        assertThat(app.heardRows()).containsExactly("DELETE users {id=1, name=ann}");
        assertThat(output).containsPattern("Column \"digest\" of \\S*users\\S* is excluded too");
    }

    @Test
    void hidesItInAnotherClientsShadowTableThatRenamesIt() {
        TestApp app = startWithUsers(HIDE);
        database.execute(
                "CREATE TABLE _users_new (id INTEGER PRIMARY KEY, name TEXT, token TEXT)",
                "ALTER TABLE _users_new RENAME COLUMN token TO api_key");
        app.observer().refreshSchema();
        database.execute(
                "INSERT INTO _users_new SELECT * FROM users",
                "ALTER TABLE users RENAME TO _users_old",
                "ALTER TABLE _users_new RENAME TO users",
                "DROP TABLE _users_old");
        app.observer().refreshSchema();
        app.execute("INSERT INTO users VALUES (2, 'bo', 'hush')");

        assertThat(app.heardRows()).contains("INSERT users {id=2, name=bo}").noneMatch(row -> row.contains("hush"));
    }

    @Test
    void hidesItInAnUnobservedTableThatTakesItsTablesPlace() {
        TestApp app = startWithUsers(HIDE, "observer.tables=users");
        database.execute(
                "CREATE TABLE people (id INTEGER PRIMARY KEY, name TEXT, api_key TEXT)",
                "INSERT INTO people SELECT * FROM users",
                "DROP TABLE users",
                "ALTER TABLE people RENAME TO users");
        app.observer().refreshSchema();
        app.execute("INSERT INTO users VALUES (2, 'bo', 'hush')");

        assertThat(app.heardRows()).endsWith("INSERT users {id=2, name=bo}");
    }

    @Test
    void hidesItInAWiderCopyUnderAnUnrelatedName() {
        TestApp app = startWithUsers(HIDE);
        database.execute("CREATE TABLE members (id INTEGER PRIMARY KEY, name TEXT, token TEXT, city TEXT)");
        app.observer().refreshSchema();
        database.execute("INSERT INTO members SELECT id, name, token, 'x' FROM users");
        app.execute("INSERT INTO members VALUES (2, 'bo', 'hush', 'y')");

        assertThat(app.heardRows())
                .contains("INSERT members {id=2, name=bo, city=y}")
                .noneMatch(row -> row.contains("hush"));
    }

    @Test
    void hidesItInACopyOfSomeColumns() {
        database.execute("CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT, token TEXT, a TEXT, b TEXT, c TEXT)");
        TestApp app = start(HIDE);
        database.execute("CREATE TABLE saved (id INTEGER PRIMARY KEY, name TEXT, token TEXT)");
        app.observer().refreshSchema();
        app.execute("INSERT INTO saved VALUES (2, 'bo', 'hush')");

        assertThat(app.heardRows()).endsWith("INSERT saved {id=2, name=bo}");
    }

    @Test
    void hidesNoColumnThatOnlyHasItsName() {
        database.execute("CREATE TABLE admins (id INTEGER PRIMARY KEY, name TEXT, token TEXT)");
        TestApp app = startWithUsers(HIDE);
        app.execute(
                "CREATE TABLE users_invites (id INTEGER PRIMARY KEY, token TEXT, sent INTEGER)",
                "INSERT INTO users_invites SELECT id, name, count(*) FROM users WHERE token <> '' GROUP BY id, name",
                "INSERT INTO admins VALUES (1, 'al', 'open')");

        assertThat(app.heardRows())
                .containsExactly(
                        "INSERT users_invites {id=1, token=ann, sent=1}", "INSERT admins {id=1, name=al, token=open}");
    }

    @Test
    void refusesAnEntryWhoseMisspeltTablesWouldPublishTheColumn() {
        startWithUsers("observer.exclude-columns=later.audit.token, audit_*.password")
                .close();

        for (String entry : List.of("pubilc.users.token", "tenant_*.users.token", "usr*.token")) {
            assertThatThrownBy(() -> start("observer.exclude-columns=" + entry))
                    .rootCause()
                    .hasMessageContainingAll(entry, "users.token] would be published");
        }
    }
}
