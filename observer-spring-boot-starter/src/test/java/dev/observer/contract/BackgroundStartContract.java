package dev.observer.contract;

import static dev.observer.support.TestApp.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.util.ObjectUtils.addObjectToArray;
import static org.springframework.util.StringUtils.countOccurrencesOf;

import dev.observer.ChangeListener;
import dev.observer.ChangesMissed;
import dev.observer.DatabaseEvent;
import dev.observer.RowChange;
import dev.observer.internal.actuator.ObserverEndpoint;
import dev.observer.internal.actuator.ObserverMeters;
import dev.observer.messaging.Inbox;
import dev.observer.messaging.Outbox;
import dev.observer.messaging.OutboxListener;
import dev.observer.support.Backend;
import dev.observer.support.ContractTest;
import dev.observer.support.Ear;
import dev.observer.support.OnDatabases;
import dev.observer.support.Outage;
import dev.observer.support.Sql;
import dev.observer.support.TestApp;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.io.IOException;
import java.sql.Connection;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.SingleColumnRowMapper;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;

/** With {@code observer.startup=background} an application starts while its database is down. */
@OnDatabases
@ExtendWith(OutputCaptureExtension.class)
class BackgroundStartContract extends ContractTest {

    private static final String BACKGROUND = "observer.startup=background";

    private Outage outage;

    static class Live extends Ear {
        @ChangeListener(tables = "t")
        void on(RowChange change) {
            hear(change);
        }
    }

    static class Copy extends Ear {
        @ChangeListener(tables = "t", snapshot = true)
        void on(RowChange change) {
            hear(change);
        }
    }

    static class Old extends Ear {
        @ChangeListener(tables = "t", durable = "old")
        void on(RowChange change) {
            hear(change);
        }

        @ChangeListener(tables = "t", durable = "old")
        void on(ChangesMissed missed) {
            hear(missed);
        }
    }

    static class New extends Ear {
        @ChangeListener(tables = "t", durable = "new")
        void on(RowChange change) {
            hear(change);
        }
    }

    record Note(String text) {}

    static class Notes {
        final List<Note> heard = new CopyOnWriteArrayList<>();

        @OutboxListener(durable = "notes")
        void on(Note note) {
            heard.add(note);
        }
    }

    static class Misdeclared {
        @ChangeListener(tables = "t", transactional = true)
        void on(RowChange change) {}
    }

    @Entity
    @Table(name = "t")
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    static class Item {
        @Id
        Integer id = 1;

        String v = "a";
    }

    @ImportAutoConfiguration(HibernateJpaAutoConfiguration.class)
    static class Jpa {
        @Bean
        static PersistenceManagedTypes types() {
            return PersistenceManagedTypes.of(Item.class.getName());
        }
    }

    @BeforeEach
    void takeDatabaseAway() throws IOException {
        database.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)");
        outage = closing(Outage.of(database));
    }

    private TestApp startWhileDown(Object... settings) {
        return closing(new TestApp(outage.url(), addObjectToArray(settings, BACKGROUND)));
    }

    private static String health(TestApp app) {
        return app.bean(HealthIndicator.class).health(true).toString();
    }

    @Test
    void capturesTheFirstWriteOnAPoolOfOneAndGivesAGapForOtherClients(CapturedOutput log) throws Exception {
        Copy copy = new Copy();
        New added = new New();
        TestApp app = startWhileDown(copy, added, "spring.datasource.hikari.maximum-pool-size=1");
        assertThat(health(app)).startsWith("DOWN").contains("waiting for the database");
        database.execute("INSERT INTO t VALUES (1, 'other')");
        Live child = new Live();
        AnnotationConfigApplicationContext context = closing(new AnnotationConfigApplicationContext());
        context.setParent(app.context());
        context.registerBean(Live.class, () -> child);
        context.refresh();

        outage.end();
        app.execute("INSERT INTO t VALUES (2, 'own')");

        assertThat(app.heardRows()).containsExactlyInAnyOrder("MISSED t", "INSERT t {id=2, v=own}");
        assertThat(added.take()).containsExactly("INSERT t {id=2, v=own}");
        assertThat(child.take()).containsExactly("INSERT t {id=2, v=own}");
        assertThat(copy.take()).hasSize(2).first().isEqualTo("SNAPSHOT t {id=1, v=other}");
        assertThat(health(app)).startsWith("UP");
        assertThat(countOccurrencesOf(log.getAll(), "Observer waits for the database"))
                .isOne();
    }

    @Test
    void letsADurableListenerCatchUpWithoutAGap() throws Exception {
        Old old = new Old();
        database.start(old).close();
        TestApp app = startWhileDown(old);
        database.execute("INSERT INTO t VALUES (1, 'other')");

        outage.end();

        old.expect("INSERT t {id=1, v=other}");
        eventually(() -> assertThat(health(app)).startsWith("UP"));
    }

    @Test
    void reportsAFailedCheckAndRecoversOnceItPasses(CapturedOutput log) throws Exception {
        TestApp app = startWhileDown("observer.exclude-columns=users.secret");
        outage.end();
        app.execute("INSERT INTO t VALUES (1, 'a')");

        String cause = "observer.exclude-columns names \"users.secret\", but there is no such table";
        eventually(() -> assertThat(health(app)).startsWith("DOWN").contains(cause));
        app.execute("INSERT INTO t VALUES (2, 'b')");
        assertThatThrownBy(app.observer()::currentPosition).hasMessageContaining(cause);
        assertThat(app.eventsSoFar()).isEmpty();
        app.execute("CREATE TABLE users (id INTEGER PRIMARY KEY, secret TEXT)");

        assertThat(app.heardRows()).containsSubsequence("INSERT t {id=1, v=a}", "INSERT t {id=2, v=b}");
        assertThat(health(app)).startsWith("UP");
        assertThat(log.getAll().lines().filter(line -> line.contains(cause)))
                .singleElement()
                .asString()
                .contains("ERROR");
    }

    @Test
    void refusesCallsUntilItHasStartedAndKeepsSubscriptions() throws Exception {
        Notes notes = new Notes();
        TestApp app = startWhileDown(notes);
        List<DatabaseEvent> subscribed = new CopyOnWriteArrayList<>();
        app.observer().subscribe(subscribed::add, "t");
        for (ThrowingCallable call : List.<ThrowingCallable>of(
                app.observer()::currentPosition,
                () -> app.observer().positionAt(Instant.EPOCH),
                app.consumers()::list,
                () -> app.consumers().pause("notes"))) {
            assertThatThrownBy(call).hasMessageContainingAll("has not started yet", "waiting for the database");
        }
        assertThatThrownBy(() -> app.bean(Outbox.class).publish(new Note("refused")))
                .isInstanceOf(DataAccessException.class);
        assertThatThrownBy(() -> app.bean(Inbox.class).accept("key", new Note("refused")))
                .isInstanceOf(DataAccessException.class);
        assertThatThrownBy(() -> app.observer()
                        .watch("SELECT v FROM t", List.of(), new SingleColumnRowMapper<>(), rows -> {}, failure -> {}))
                .hasMessageContaining("could not connect");
        assertThat(app.observer().awaitDelivery(Duration.ZERO)).isFalse();
        assertThat(app.bean(ObserverEndpoint.class).observer().toString()).contains("waiting for the database");
        SimpleMeterRegistry meters = new SimpleMeterRegistry();
        app.bean(ObserverMeters.class).bindTo(meters);
        assertThat(meters.get("observer.consumer.lag").gauge().value()).isNaN();

        outage.end();
        app.bean(Outbox.class).publish(new Note("first"));
        app.awaitDelivery();

        assertThat(notes.heard).containsExactly(new Note("first"));
        assertThat(subscribed).hasAtLeastOneElementOfType(ChangesMissed.class);
    }

    @Test
    void waitsForTheDatabaseWhenTheFirstSubscriberComesLater() throws Exception {
        TestApp app = startWhileDown("observer.tables=", "spring.datasource.hikari.maximum-pool-size=1");
        Live live = new Live();
        app.observer()
                .subscribe(
                        event -> {
                            if (event instanceof RowChange change) {
                                live.on(change);
                            }
                        },
                        "t");
        assertThat(health(app)).startsWith("DOWN");

        outage.end();
        try (Connection only = app.connect()) {
            app.observer().subscribe(event -> {}, "t").close();
            Sql.run(only, "INSERT INTO t VALUES (1, 'a')");
        }

        live.expect("INSERT t {id=1, v=a}");
    }

    @Test
    void startsAJpaApplicationAndKeepsItsCacheRight() throws Exception {
        TestApp app = startWhileDown(
                Jpa.class,
                "spring.config.import=classpath:dev/observer/examples/hibernate-cache.yml",
                "observer.sqlite.durable=always",
                "spring.jpa.hibernate.ddl-auto=none",
                "spring.jpa.properties.hibernate.boot.allow_jdbc_metadata_access=false",
                "spring.jpa.database-platform=org.hibernate.dialect."
                        + (backend == Backend.MYSQL ? "MariaDB" : "PostgreSQL") + "Dialect");

        outage.end();
        EntityManagerFactory factory = app.bean(EntityManagerFactory.class);
        factory.runInTransaction(entities -> entities.persist(new Item()));

        assertThat(app.heardRows()).contains("INSERT t {id=1, v=a}");
        eventually(() -> {
            factory.runInTransaction(entities -> entities.find(Item.class, 1));
            assertThat(factory.getCache().contains(Item.class, 1)).isTrue();
        });
        database.execute("UPDATE t SET v = 'b'");
        app.awaitDelivery();
        factory.runInTransaction(
                entities -> assertThat(entities.find(Item.class, 1).v).isEqualTo("b"));
    }

    @Test
    void leavesNoThreadWhenClosedWhileItWaits() {
        TestApp app = startWhileDown(new New());
        assertThat(Thread.getAllStackTraces().keySet())
                .anyMatch(thread -> thread.getName().startsWith("observer-start"));

        app.close();

        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().startsWith("observer-start"));
    }

    @Test
    void stillFailsForWhatItCanKnowAtStartUp() {
        assertThatThrownBy(() -> startWhileDown(new Misdeclared())).hasStackTraceContaining("asks for a transaction");
        assertThatThrownBy(() -> start(BACKGROUND, "observer.exclude-columns=users.secret"))
                .hasStackTraceContaining("there is no such table");
        assertThat(start(BACKGROUND).heard()).isEmpty();
    }

    @Test
    void failsByDefaultAndNamesTheOption() {
        assertThatThrownBy(() -> new TestApp(outage.url())).hasStackTraceContaining("set observer.startup=background");
    }
}
