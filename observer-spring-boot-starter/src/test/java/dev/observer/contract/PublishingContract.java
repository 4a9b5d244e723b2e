package dev.observer.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.NonRetryableException;
import dev.observer.messaging.Inbox;
import dev.observer.messaging.Outbox;
import dev.observer.messaging.OutboxListener;
import dev.observer.support.ContractTest;
import dev.observer.support.OnDatabases;
import dev.observer.support.Sql;
import dev.observer.support.TestApp;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Which transaction a message is part of, and what becomes of its key and its text, on every database. */
@OnDatabases
public class PublishingContract extends ContractTest {
    private static final String AUTO_COMMIT = "spring.datasource.hikari.auto-commit=";

    public record Note(String text) {}

    public static class Notes {
        public final List<String> texts = new CopyOnWriteArrayList<>();

        @OutboxListener(durable = "notes")
        void on(Note note) {
            if (note.text().equals("poison")) {
                throw new NonRetryableException("cannot take it");
            }
            texts.add(note.text());
        }
    }

    @ImportAutoConfiguration(HibernateJpaAutoConfiguration.class)
    static class Jpa {
        @Bean
        static PersistenceManagedTypes types() {
            return PersistenceManagedTypes.of();
        }
    }

    private final Notes notes = new Notes();

    private static void publish(TestApp app, String text) {
        app.bean(Outbox.class).publish(new Note(text));
    }

    private void expect(TestApp app, String... texts) {
        app.awaitDelivery();
        assertThat(notes.texts).containsExactly(texts);
    }

    private static TransactionTemplate template(TestApp app, int propagation) {
        TransactionTemplate template = app.transaction();
        template.setPropagationBehavior(propagation);
        return template;
    }

    @ParameterizedTest
    @CsvSource({"false, true", "false, false", "true, true", "true, false"})
    void sendsWhatIsPublishedAfterATransactionHasEnded(boolean jpa, boolean autoCommit) {
        String pool = "spring.datasource.hikari.maximum-pool-size=2";
        TestApp app = jpa
                ? startWithTable(notes, AUTO_COMMIT + autoCommit, pool, Jpa.class)
                : startWithTable(notes, AUTO_COMMIT + autoCommit, pool);
        assertThat(app.transaction().getTransactionManager() instanceof JpaTransactionManager)
                .isEqualTo(jpa);
        app.awaitDelivery();
        for (boolean commits : new boolean[] {true, false}) {
            notes.texts.clear();
            app.transaction().executeWithoutResult(status -> {
                publish(app, "within");
                TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public void afterCommit() {
                        publish(app, "after commit");
                    }

                    @Override
                    public void afterCompletion(int outcome) {
                        publish(app, "after completion");
                        app.transaction().executeWithoutResult(joined -> publish(app, "joined"));
                        app.bean(Outbox.class).publishLatest("key", new Note("latest"));
                        app.bean(Inbox.class).accept("key " + commits, new Note("accepted"));
                        template(app, TransactionDefinition.PROPAGATION_REQUIRES_NEW)
                                .executeWithoutResult(inner -> {
                                    publish(app, "undone");
                                    inner.setRollbackOnly();
                                });
                    }
                });
                if (!commits) {
                    status.setRollbackOnly();
                }
            });
            if (commits) {
                expect(app, "within", "after commit", "after completion", "joined", "latest");
            } else {
                expect(app, "after completion", "joined", "latest");
            }
            assertThat(app.bean(Inbox.class).find("key " + commits)).isPresent();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aMessageStandsAloneWhereSpringHasSuspendedTheTransaction(boolean autoCommit) {
        TestApp app = startWithTable(notes, AUTO_COMMIT + autoCommit);
        app.awaitDelivery();
        app.transaction().executeWithoutResult(status -> {
            template(app, TransactionDefinition.PROPAGATION_NOT_SUPPORTED).executeWithoutResult(none -> {
                publish(app, "first");
                publish(app, "second");
            });
            status.setRollbackOnly();
        });
        expect(app, "first", "second");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aMessageIsPartOfThePlainJdbcTransactionOfItsThread(boolean autoCommit) throws SQLException {
        TestApp app = startWithTable(notes, AUTO_COMMIT + autoCommit);
        Outbox outbox = app.bean(Outbox.class);
        Inbox inbox = app.bean(Inbox.class);
        app.awaitDelivery();
        try (Connection connection = app.connect()) {
            connection.setAutoCommit(false);
            publish(app, "undone");
            outbox.publishLatest("key", new Note("undone"));
            assertThat(inbox.accept("key", new Note("undone"))).isTrue();
            assertThat(outbox.latest("key", Note.class)).isPresent();
            connection.rollback();

            Sql.run(connection, "INSERT INTO t VALUES (1, '')");
            publish(app, "committed");
            connection.commit();
            publish(app, "alone");

            Sql.run(connection, "INSERT INTO t VALUES (2, '')");
            publish(app, "abandoned");
        }
        expect(app, "committed", "alone");
        assertThat(outbox.latest("key", Note.class)).isEmpty();
        assertThat(inbox.find("key")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aMessageStandsAloneWithinAnotherDataSourcesTransaction(boolean autoCommit) {
        TestApp app = startWithTable(notes, AUTO_COMMIT + autoCommit);
        app.awaitDelivery();
        new TransactionTemplate(new DataSourceTransactionManager(new DriverManagerDataSource("jdbc:sqlite::memory:")))
                .executeWithoutResult(status -> {
                    publish(app, "first");
                    publish(app, "second");
                });
        expect(app, "first", "second");
    }

    @Test
    void aMessageIsPartOfATransactionThatSqlHasBegun() throws SQLException {
        TestApp app = startWithTable(notes);
        app.awaitDelivery();
        try (Connection connection = app.connect()) {
            Sql.run(connection, "INSERT INTO t VALUES (1, '')");
            publish(app, "alone");
            Sql.run(connection, "BEGIN");
            publish(app, "undone");
            Sql.run(connection, "ROLLBACK");
        }
        expect(app, "alone");
    }

    @Test
    void refusesAMessageWhoseTransactionWouldBeAGuess() throws SQLException {
        TestApp app = startWithTable(notes);
        app.awaitDelivery();
        try (Connection one = app.connect();
                Connection other = app.connect()) {
            one.setAutoCommit(false);
            Sql.run(one, "SELECT * FROM t");
            assertThatThrownBy(() -> publish(app, "a")).hasMessageContaining("has only read");
            other.setAutoCommit(false);
            assertThatThrownBy(() -> publish(app, "b")).hasMessageContaining("2 JDBC transactions");
        }
        publish(app, "c");
        expect(app, "c");
    }

    @Test
    void latestValuesGoOnAfterADeadLetterIsRetried() {
        TestApp app = startWithTable(notes);
        for (String text : List.of("poison", "second")) {
            app.bean(Outbox.class).publishLatest("key", new Note(text));
            app.awaitDelivery();
        }
        app.consumers().retry("notes");
        TestApp.eventually(
                () -> assertThat(app.consumers().deadLetters("notes")).isEmpty());
        app.bean(Outbox.class).publishLatest("key", new Note("third"));
        app.awaitDelivery();
        assertThat(notes.texts).endsWith("third");
    }

    @Test
    void storesKeysAndTextsExactlyOrRefusesThem() {
        TestApp app = startWithTable(notes);
        Outbox outbox = app.bean(Outbox.class);
        Inbox inbox = app.bean(Inbox.class);
        List<String> keys = List.of("e", "E", "e ", " e", "é", "e\u0301", "1", "1.0", "😀", "😁", "€".repeat(255));
        for (String key : keys) {
            assertThat(inbox.accept(key, new Note(key))).isTrue();
            outbox.publishLatest(key, new Note(key + "\ud83d"));
        }
        assertThat(keys).allSatisfy(key -> {
            assertThat(inbox.find(key).orElseThrow().key()).isEqualTo(key);
            assertThat(outbox.latest(key, Note.class)).contains(new Note(key + "\ud83d"));
        });
        assertThatIllegalArgumentException()
                .isThrownBy(() -> inbox.accept("a\ud83d", new Note("")))
                .withMessageContaining("half a surrogate pair");
    }
}
