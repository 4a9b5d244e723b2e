package dev.observer.format;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeListener;
import dev.observer.ChangeSet;
import dev.observer.DatabaseEvent;
import dev.observer.DurableConsumers;
import dev.observer.RowChange;
import dev.observer.messaging.Inbox;
import dev.observer.messaging.InboxListener;
import dev.observer.messaging.MessageType;
import dev.observer.messaging.Outbox;
import dev.observer.messaging.OutboxListener;
import dev.observer.support.DatabaseTest;
import dev.observer.support.Ear;
import dev.observer.support.MysqlDatabase;
import dev.observer.support.MysqlServer;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Opens what each format stored. Each of the two databases has a durable listener with a dead letter and a backlog, messages
 * that wait, and a replica that pushes a table to the other.
 */
class StoredFormatTest extends DatabaseTest {
    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase("journal_mode=WAL&busy_timeout=20000");
    }

    @MessageType("note")
    record Note(String text) {}

    static class Listeners extends Ear {
        final Set<String> notes = ConcurrentHashMap.newKeySet();

        @ChangeListener(tables = "t", durable = "index")
        void on(DatabaseEvent event) {
            if (!(event instanceof ChangeSet)) {
                hear(event);
            }
        }

        @OutboxListener(durable = "mail")
        void published(Note note) {
            notes.add(note.text());
        }

        @InboxListener
        void accepted(Note note) {
            notes.add(note.text());
        }
    }

    /** The settings under which the fixtures were made. Their entries must not count as too old. */
    static TestApp start(TestDatabase on, TestDatabase target, String table, Object... more) {
        return on.start(Stream.concat(
                        Stream.of(
                                "observer.tables=t",
                                "observer.log.retention=36500d",
                                "observer.log.max-age=36500d",
                                "observer.retry.consumers.index.max-attempts=1",
                                "observer.replicas.r.url=" + target.url(),
                                "observer.replicas.r.tables=" + table),
                        Arrays.stream(more))
                .toArray());
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void opensFormat(int format) throws IOException {
        Fixtures.loadSqlite((SqliteDatabase) database, format);
        TestDatabase postgres = closing(new PostgresDatabase());
        Fixtures.loadPostgres(postgres, format);

        assertOpens(database, postgres, "from_sqlite");
        assertOpens(postgres, database, "from_postgres");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    @Tag("mysql")
    void opensMysqlsFormat(int format) throws IOException {
        MysqlServer server = closing(MysqlServer.own());
        MysqlDatabase mysql = closing(new MysqlDatabase(server, Fixtures.MYSQL_DATABASE));
        Fixtures.loadMysql(server, format);
        database.execute(Fixtures.FROM_MYSQL);

        assertOpens(mysql, database, "from_mysql");
    }

    private void assertOpens(TestDatabase on, TestDatabase target, String table) {
        Listeners listeners = new Listeners();
        TestApp app = closing(start(on, target, table, listeners));
        app.awaitDelivery();
        assertThat(listeners.take())
                .startsWith(
                        "INSERT t {id=2, v=waits}",
                        "ALTERED t [id, v, w]",
                        "UPDATE t {id=2, v=waits, w=null} {id=2, v=waits, w=1.5}");
        assertThat(((RowChange) listeners.events().get(0)).context()).isEqualTo(Map.of("user", "ann"));
        assertThat(app.consumers().deadLetters("index"))
                .flatMap(DurableConsumers.DeadLetter::events)
                .map(TestApp::text)
                .containsExactly("INSERT t {id=1, v=parked}");
        assertThat(listeners.notes).containsExactlyInAnyOrder("published", "latest", "accepted");
        assertThat(app.bean(Outbox.class).latest("key", Note.class)).contains(new Note("latest"));
        assertThat(app.bean(Inbox.class).accept("key", new Note("again"))).isFalse();

        app.execute("DELETE FROM t WHERE id = 1", "INSERT INTO " + table + " VALUES (3)");
        listeners.expect("DELETE t {id=1, v=parked, w=null}");
        TestApp.eventually(() -> assertThat(target.jdbc().queryForList("SELECT id FROM " + table, Integer.class))
                .containsExactlyInAnyOrder(1, 2, 3));
    }
}
