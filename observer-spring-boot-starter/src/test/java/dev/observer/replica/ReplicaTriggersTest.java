package dev.observer.replica;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.DurableConsumers;
import dev.observer.support.PostgresDatabase;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the target does of its own accord never leaves a replica well and different. */
class ReplicaTriggersTest {
    private static final String POST =
            "CREATE TABLE post (id INTEGER PRIMARY KEY, body TEXT, replies INTEGER DEFAULT 0)";
    private static final String REPLY = "CREATE TABLE reply (id INTEGER PRIMARY KEY, post INTEGER)";

    @Test
    void onSqliteATriggerMayFeedOtherTablesButNotChangeTheReplicas() {
        try (Pair pair = new Pair(Pair.Pairing.SQLITE_TO_SQLITE)) {
            pair.both(POST, REPLY, "CREATE TABLE audit (what TEXT)");
            pair.target.execute(
                    "CREATE VIRTUAL TABLE search USING fts5(body)",
                    "CREATE TRIGGER indexed AFTER INSERT ON post BEGIN INSERT INTO search VALUES (new.body); END");
            pair.start().awaitDelivery();
            pair.app.execute("INSERT INTO post (id, body) VALUES (1, 'hello')");
            pair.awaitRows("SELECT body FROM search('hello')", "{body=hello}");

            pair.both(
                    "CREATE TRIGGER tally AFTER INSERT ON reply BEGIN UPDATE post SET replies = replies + 1 WHERE id = new.post; END");
            pair.app.awaitDelivery();
            pair.app.execute("INSERT INTO reply VALUES (1, 1)");
            pair.awaitPause(
                    "trigger \"tally\" on main.reply", "column \"replies\"", "observer.replicas.r.exclude-columns");
            assertThat(Pair.rows(pair.target, "SELECT * FROM reply")).isEmpty();

            pair.start("observer.replicas.r.exclude-columns=post.replies");
            pair.awaitEqual("post", "reply");

            pair.target.execute(
                    "CREATE TRIGGER audited AFTER DELETE ON reply BEGIN INSERT INTO audit VALUES ('gone'); END");
            pair.app.execute("DELETE FROM reply");
            pair.awaitPause("trigger \"audited\"", "table main.audit");
            assertThatThrownBy(() -> pair.start("observer.replicas.r.target-triggers=skip"))
                    .rootCause()
                    .hasMessageContaining("SQLite has no way to skip triggers");
        }
    }

    @Test
    void onPostgresARoleThatMaySkipTriggersGetsEqualTables() {
        try (Pair pair = new Pair(Pair.Pairing.SQLITE_TO_POSTGRES)) {
            PostgresDatabase target = (PostgresDatabase) pair.target;
            pair.both(POST);
            target.execute(
                    "CREATE FUNCTION shout() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN UPDATE post SET body = upper(body); RETURN NULL; END$$",
                    "CREATE CONSTRAINT TRIGGER shout AFTER INSERT ON post DEFERRABLE FOR EACH ROW EXECUTE FUNCTION shout()");
            pair.source.execute("INSERT INTO post VALUES (1, 'quiet', 0)");
            pair.start();
            pair.awaitPause("trigger \"shout\"", "column \"body\"", "target-triggers=skip");

            pair.start("observer.replicas.r.target-triggers=skip");
            pair.awaitPause("may not set session_replication_role");
            target.admin().execute("ALTER ROLE " + target.name() + " SUPERUSER");
            pair.app.execute("INSERT INTO post VALUES (2, 'calm', 0)");
            pair.awaitEqual("post");
        }
    }

    @Test
    void rowSecurityThatSwallowsAnUpdateOrADeletePausesIt() {
        try (Pair pair = new Pair(Pair.Pairing.SQLITE_TO_POSTGRES)) {
            pair.both(POST);
            pair.target.execute(
                    "ALTER TABLE post ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY",
                    "CREATE POLICY reads ON post FOR SELECT USING (true)",
                    "CREATE POLICY adds ON post FOR INSERT WITH CHECK (true)");
            pair.start().execute("INSERT INTO post VALUES (1, 'old', 0)");
            pair.awaitEqual("post");

            pair.app.execute("UPDATE post SET body = 'new'");
            pair.awaitPause("row security", "column \"body\"");
            pair.target.execute("CREATE POLICY edits ON post FOR UPDATE USING (true)");
            pair.awaitEqual("post");
            pair.app.execute("DELETE FROM post");
            pair.awaitPause("row security", "just the rows");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SQLITE_TO_SQLITE", "SQLITE_TO_POSTGRES"})
    void aCascadeToRowsThatTheSourceKeepsIsReported(Pair.Pairing pairing) {
        try (Pair pair = new Pair(pairing)) {
            pair.both(POST);
            pair.source.execute(REPLY, "INSERT INTO post (id) VALUES (1)", "INSERT INTO reply VALUES (1, 1)");
            pair.target.execute(REPLY.replace("post INTEGER", "post INTEGER REFERENCES post ON DELETE CASCADE"));
            pair.start().awaitDelivery();

            pair.app.execute("DELETE FROM post");
            pair.app.awaitState(Pair.REPLICA, DurableConsumers.State.RETRYING);
            pair.awaitEqual("reply");
            pair.app.execute("DELETE FROM reply");
            pair.awaitEqual("post", "reply");
        }
    }
}
