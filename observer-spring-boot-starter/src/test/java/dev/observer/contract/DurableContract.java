package dev.observer.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.observer.ChangeListener;
import dev.observer.ChangeSet;
import dev.observer.ChangesMissed;
import dev.observer.DatabaseEvent;
import dev.observer.DurableConsumers;
import dev.observer.Position;
import dev.observer.RowChange;
import dev.observer.SchemaChange;
import dev.observer.support.ContractTest;
import dev.observer.support.Ear;
import dev.observer.support.Gate;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.PersistenceContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.transaction.PlatformTransactionManager;
import tools.jackson.databind.json.JsonMapper;

/** What durable listeners promise on every database. */
@OnDatabases
public class DurableContract extends ContractTest {
    private static final String QUICK = "observer.retry.initial-delay=10ms";
    private static final String[] SHORT_LOG = {"observer.log.retention=100ms", "observer.log.max-age=200ms"};

    public static class Index extends Ear {
        @ChangeListener(tables = "t", durable = "index")
        void on(RowChange change) {
            hear(change);
        }
    }

    static class Audit extends Ear {
        @ChangeListener(tables = "t", durable = "audit")
        void on(RowChange change) {
            hear(change);
        }

        @ChangeListener(durable = "audit")
        void on(SchemaChange change) {
            hear(change);
        }

        @ChangeListener(durable = "audit")
        void on(ChangesMissed missed) {
            hear(missed);
        }
    }

    static class Copy extends Ear {
        @ChangeListener(tables = "t", durable = "copy", snapshot = true)
        void on(DatabaseEvent event) {
            if (!(event instanceof ChangeSet)) {
                hear(event);
            }
        }
    }

    /** It writes before it fails, so that only a rollback keeps its table right. */
    static class Ledger extends Ear {
        JdbcTemplate jdbc;

        @ChangeListener(tables = "t", durable = "ledger", transactional = true)
        void on(RowChange change) {
            jdbc.update("INSERT INTO ledger VALUES (?)", change.key().get("id"));
            hear(change);
        }
    }

    @Test
    void hearsWhatWasCommittedWhileItWasDownInOrderAndWithTheSameIds() {
        Index first = new Index();
        try (TestApp app = startWithTable(first)) {
            app.execute("INSERT INTO t VALUES (1, 'a')");
            first.expect("INSERT t {id=1, v=a}");
        }
        List<String> ids;
        try (TestApp writer = start()) {
            writer.execute("UPDATE t SET v = 'b'", "DELETE FROM t");
            ids = writer.events(RowChange.class).stream().map(RowChange::id).toList();
        }
        Index second = new Index();
        start(second).awaitDelivery();
        assertThat(second.take()).containsExactly("UPDATE t {id=1, v=a} {id=1, v=b}", "DELETE t {id=1, v=b}");
        assertThat(second.events())
                .extracting(event -> ((RowChange) event).id())
                .isEqualTo(ids);
    }

    @Test
    void itsTablesAreCapturedByAnInstanceThatObservesNothing() {
        startWithTable(new Index(), "observer.tables=").close();
        try (TestApp writer = start("observer.tables=")) {
            writer.execute("INSERT INTO t VALUES (1, 'a')");
        }
        Index index = new Index();
        start(index, "observer.tables=");
        index.expect("INSERT t {id=1, v=a}");
    }

    @Test
    void aNewNameStartsBeforeTheMigrationsOfThatStartUp(@TempDir Path folder) throws IOException {
        Files.writeString(
                folder.resolve("V1__make.sql"),
                "CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT); INSERT INTO t VALUES (1, 'a');");
        Object[] flyway = {"spring.flyway.enabled=true", "spring.flyway.locations=filesystem:" + folder};
        Audit audit = new Audit();
        try (TestApp app = start(flyway[0], flyway[1], audit)) {
            audit.expect("CREATED t [id, v]", "INSERT t {id=1, v=a}");
            app.execute("INSERT INTO t VALUES (2, 'before its time')");
        }
        Files.writeString(folder.resolve("V2__more.sql"), "INSERT INTO t VALUES (3, 'c');");
        Index index = new Index();
        start(flyway[0], flyway[1], index);
        index.expect("INSERT t {id=3, v=c}");
    }

    @Test
    void isToldOfDdlThatAnotherClientRanWhileItWasDown() {
        startWithTable(new Audit()).close();
        database.execute("ALTER TABLE t ADD COLUMN w TEXT");
        Audit audit = new Audit();
        TestApp app = start(audit);
        app.execute("INSERT INTO t VALUES (1, 'a', 'b')");
        audit.expect("ALTERED t [id, v, w]", "INSERT t {id=1, v=a, w=b}");
    }

    static class Webhook {
        final List<String> bodies = new CopyOnWriteArrayList<>();

        @ChangeListener(tables = "t", durable = "webhook")
        void on(RowChange change) {
            bodies.add(new JsonMapper().writeValueAsString(change));
            throw new IllegalStateException("the answer was lost");
        }
    }

    @Test
    void aChangeHasTheSameJsonAtEachAttemptAndAsADeadLetter() {
        Webhook webhook = new Webhook();
        TestApp app = startWithTable(webhook, QUICK, "observer.retry.max-attempts=2");
        app.execute("INSERT INTO t VALUES (1, 'a')");
        TestApp.eventually(() -> assertThat(app.status("webhook").deadLetters()).isOne());

        app.consumers().retry("webhook");

        TestApp.eventually(() -> assertThat(webhook.bodies).hasSize(3).containsOnly(webhook.bodies.get(0)));
    }

    @Test
    void aFailureIsRetriedInOrderAndHoldsUpNobodyElse() {
        Index index = new Index();
        Audit audit = new Audit();
        index.failOn("v=bad");
        TestApp app = startWithTable(index, audit, QUICK, "observer.retry.max-delay=20ms");
        app.execute("INSERT INTO t VALUES (1, 'a'), (2, 'bad')", "INSERT INTO t VALUES (3, 'c')");

        audit.expect("INSERT t {id=1, v=a}", "INSERT t {id=2, v=bad}", "INSERT t {id=3, v=c}");
        TestApp.eventually(() -> assertThat(index.failures()).isGreaterThan(3));
        app.awaitState("index", DurableConsumers.State.RETRYING, "IllegalStateException");
        assertThat(app.status("index").lag()).isEqualTo(2);
        assertThat(index.take()).containsExactly("INSERT t {id=1, v=a}");

        index.failOn(null);
        index.expect("INSERT t {id=2, v=bad}", "INSERT t {id=3, v=c}");
        app.awaitState("index", DurableConsumers.State.ACTIVE);
        TestApp.eventually(() -> assertThat(app.status("index").lag()).isZero());
    }

    @Test
    void parksAChangeAfterItsAttemptsAndDeliversItAgainWhenAsked() {
        Index index = new Index();
        index.failOn("v=bad");
        TestApp app = startWithTable(index, QUICK, "observer.retry.consumers.index.max-attempts=3");
        app.execute("INSERT INTO t VALUES (1, 'bad'), (2, 'b')");
        index.expect("INSERT t {id=2, v=b}");
        assertThat(index.failures()).isEqualTo(3);
        TestApp.eventually(() -> assertThat(app.consumers().deadLetters("index"))
                .singleElement()
                .satisfies(letter -> {
                    assertThat(letter.events()).map(TestApp::text).containsExactly("INSERT t {id=1, v=bad}");
                    assertThat(letter.error()).contains("cannot take it");
                }));

        index.failOn(null);
        app.consumers().retry("index");
        index.expect("INSERT t {id=1, v=bad}");
        TestApp.eventually(() -> assertThat(app.status("index").deadLetters()).isZero());
    }

    @Test
    void aTransactionalListenersWritesTakeEffectOnceThoughItFails() {
        database.execute("CREATE TABLE ledger (id INTEGER)");
        Ledger ledger = new Ledger();
        ledger.failOn("v=bad");
        TestApp app = startWithTable(ledger, QUICK, "observer.tables=t");
        ledger.jdbc = app.jdbc();
        app.execute("INSERT INTO t VALUES (1, 'a'), (2, 'bad'), (3, 'c')");
        TestApp.eventually(() -> assertThat(ledger.failures()).isGreaterThan(2));
        ledger.failOn(null);
        TestApp.eventually(() -> assertThat(app.jdbc().queryForList("SELECT id FROM ledger", Integer.class))
                .containsExactlyInAnyOrder(1, 2, 3));
    }

    @Entity(name = "ledger")
    static class Line {
        @Id
        Integer id;
    }

    @ImportAutoConfiguration(HibernateJpaAutoConfiguration.class)
    static class JpaLedger extends Ear {
        @PersistenceContext
        EntityManager entities;

        @Bean
        static PersistenceManagedTypes types() {
            return PersistenceManagedTypes.of(Line.class.getName());
        }

        @ChangeListener(tables = "t", durable = "ledger", transactional = true)
        void on(RowChange change) {
            Line line = new Line();
            line.id = change.key().get("id", Integer.class);
            entities.persist(line);
        }
    }

    @Test
    void theCursorMovesOnlyIfJpasCommitSucceeds() {
        database.execute("CREATE TABLE ledger (id INTEGER PRIMARY KEY)", "INSERT INTO ledger VALUES (2)");
        TestApp app = startWithTable(JpaLedger.class, QUICK, "observer.tables=t", "observer.retry.max-delay=100ms");
        assertThat(app.bean(PlatformTransactionManager.class)).isInstanceOf(JpaTransactionManager.class);
        app.execute("INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')");
        app.awaitState("ledger", DurableConsumers.State.RETRYING);
        app.execute("UPDATE ledger SET id = 0 WHERE id = 2");
        TestApp.eventually(() -> assertThat(app.jdbc().queryForList("SELECT id FROM ledger", Integer.class))
                .containsExactlyInAnyOrder(0, 1, 2, 3));
    }

    @Test
    void oneInstanceRunsItAndAnotherTakesOver() {
        Index first = new Index();
        Index second = new Index();
        TestApp one = startWithTable(first);
        TestApp two = start(second);
        two.execute("INSERT INTO t VALUES (1, 'a')");
        first.expect("INSERT t {id=1, v=a}");
        one.close();
        two.execute("INSERT INTO t VALUES (2, 'b')");
        second.expect("INSERT t {id=2, v=b}");
    }

    static class Slow {
        final Gate gate = new Gate();

        @ChangeListener(tables = "t", durable = "slow")
        void on(RowChange change) {
            gate.pass();
        }
    }

    @Test
    void aStuckOneHoldsUpNeitherWritersNorOthers() {
        Slow slow = new Slow();
        Index index = new Index();
        TestApp app = startWithTable(slow, index);
        closing(slow.gate);
        app.execute("INSERT INTO t VALUES (1, 'a')", "INSERT INTO t VALUES (2, 'b')");
        slow.gate.awaitArrival();
        index.expect("INSERT t {id=1, v=a}", "INSERT t {id=2, v=b}");
        assertThat(app.status("slow").lag()).isEqualTo(2);
    }

    @Test
    void rewindsAndIsRemoved() {
        Index index = new Index();
        TestApp app = startWithTable(index);
        app.execute("INSERT INTO t VALUES (1, 'a'), (2, 'b')", "INSERT INTO t VALUES (3, 'c')");
        index.expect("INSERT t {id=1, v=a}", "INSERT t {id=2, v=b}", "INSERT t {id=3, v=c}");

        app.consumers().rewind("index", index.events().get(0).position());
        index.expect("INSERT t {id=2, v=b}", "INSERT t {id=3, v=c}");

        assertThatThrownBy(() -> app.consumers().rewind("index", Position.parse("1-1-1")))
                .hasMessageContaining("not in the present log");
        assertThatThrownBy(() -> app.consumers().resnapshot("index")).hasMessageContaining("snapshot = true");
        assertThatThrownBy(() -> app.consumers().retry("indx")).hasMessageContaining("Did you mean \"index\"?");

        app.consumers().remove("index");
        app.execute("INSERT INTO t VALUES (4, 'd')");
        app.awaitDelivery();
        assertThat(app.consumers().list()).isEmpty();
        assertThat(index.take()).isEmpty();
    }

    @Test
    void theLogKeepsWhatAConsumerHasNotHandledAndNoMore() {
        startWithTable(new Index()).close();
        TestApp writer = start("observer.log.retention=100ms");
        writer.execute("INSERT INTO t VALUES (1, 'a')");
        await().during(Duration.ofMillis(600)).until(() -> logSize() > 0);
        Index index = new Index();
        start(index, "observer.log.retention=100ms");
        index.expect("INSERT t {id=1, v=a}");
        database.forgetOtherRetentions();
        TestApp.eventually(() -> assertThat(logSize()).isZero());
    }

    @Test
    void afterAGapEachKindOfListenerGetsWhatItCanUse() {
        try (TestApp app = startWithTable(new Index(), new Audit(), new Copy(), SHORT_LOG[0])) {
            app.awaitDelivery();
        }
        try (TestApp writer = start((Object[]) SHORT_LOG)) {
            writer.execute("INSERT INTO t VALUES (1, 'lost')");
            writer.awaitDelivery();
            TestApp.eventually(() -> assertThat(logSize()).isZero());
        }
        Index index = new Index();
        Audit audit = new Audit();
        Copy copy = new Copy();
        TestApp app = start(index, audit, copy);
        copy.expect("STARTED t", "SNAPSHOT t {id=1, v=lost}", "FINISHED t");
        app.execute("INSERT INTO t VALUES (2, 'b')");
        audit.expect("MISSED t", "INSERT t {id=2, v=b}");
        app.awaitState("index", DurableConsumers.State.PAUSED, "may have been missed", "fell behind");
        assertThat(index.take()).isEmpty();

        app.consumers().retry("index");
        index.expect("INSERT t {id=2, v=b}");
    }

    static class Batches {
        final List<Integer> sizes = new CopyOnWriteArrayList<>();

        @ChangeListener(tables = "t", durable = "batches")
        void on(List<RowChange> changes) {
            sizes.add(changes.size());
        }
    }

    @Test
    void aListGetsABacklogInBatchesThatSpanTransactions() {
        startWithTable(new Batches()).close();
        try (TestApp writer = start()) {
            IntStream.range(0, 25).forEach(id -> writer.execute("INSERT INTO t VALUES (" + id + ", '')"));
        }
        Batches batches = new Batches();
        start(batches, "observer.delivery.max-batch-size=10").awaitDelivery();
        assertThat(batches.sizes).containsExactly(10, 10, 5);
    }

    @Test
    void worksWithAPoolOfOneThatDoesNotAutoCommit() {
        database.execute("CREATE TABLE ledger (id INTEGER)");
        Copy copy = new Copy();
        Ledger ledger = new Ledger();
        TestApp app = startWithTable(
                copy,
                ledger,
                "observer.tables=t",
                "spring.datasource.hikari.maximum-pool-size=1",
                "spring.datasource.hikari.auto-commit=false");
        ledger.jdbc = app.jdbc();
        copy.expect("STARTED t", "FINISHED t");
        app.transaction().executeWithoutResult(status -> app.jdbc().update("INSERT INTO t VALUES (1, 'a')"));
        copy.expect("INSERT t {id=1, v=a}");
        TestApp.eventually(() -> assertThat(database.jdbc().queryForList("SELECT id FROM ledger", Integer.class))
                .containsExactly(1));
    }

    static class Nameless {
        @ChangeListener(tables = "t", transactional = true)
        void on(RowChange change) {}
    }

    static class Tableless {
        @ChangeListener(durable = "vague")
        void on(RowChange change) {}
    }

    @Test
    void refusesAListenerThatCouldNotWork() {
        assertThatThrownBy(() -> start(Nameless.class)).rootCause().hasMessageContaining("only a durable listener");
        assertThatThrownBy(() -> start(Tableless.class, "observer.tables="))
                .rootCause()
                .hasMessageContaining("\"vague\" has no tables");
        assertThatThrownBy(() -> start("observer.retry.max-attempts=0"))
                .rootCause()
                .hasMessageContaining("observer.retry.max-attempts");
    }

    private int logSize() {
        database.awaitLogged();
        return database.jdbc().queryForObject("SELECT count(*) FROM " + database.logTable(), Integer.class);
    }
}
