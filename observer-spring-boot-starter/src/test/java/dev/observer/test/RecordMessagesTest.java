package dev.observer.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.DatabaseObserver;
import dev.observer.messaging.Inbox;
import dev.observer.messaging.InboxListener;
import dev.observer.messaging.Outbox;
import dev.observer.messaging.OutboxListener;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.data.jpa.test.autoconfigure.DataJpaTest;
import org.springframework.boot.jdbc.test.autoconfigure.JdbcTest;
import org.springframework.context.ApplicationContext;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.ContextConfiguration;
import org.springframework.test.context.TestPropertySource;
import org.springframework.test.context.transaction.TestTransaction;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

/** Messages in tests whose database is H2. */
class RecordMessagesTest {

    record Note(String text) {}

    static class Listeners {
        @OutboxListener(durable = "notes")
        void published(Note note) {}

        @InboxListener
        void accepted(Note note) {}
    }

    @RecordMessages
    @DirtiesContext
    @TestPropertySource(properties = {"spring.flyway.enabled=false", "spring.liquibase.enabled=false"})
    abstract static class Recording {
        @Autowired
        Outbox outbox;

        @Autowired
        Inbox inbox;

        @Autowired
        MessageRecorder messages;

        @Autowired
        PlatformTransactionManager transactions;

        @BeforeEach
        void setUp() {
            outbox.publish(new Note("of the set-up"));
        }

        @RepeatedTest(2)
        @Transactional(propagation = Propagation.NOT_SUPPORTED)
        void recordsWhatEachTestCommits() {
            outbox.publish(new Note("alone"));
            new TransactionTemplate(transactions).executeWithoutResult(status -> {
                outbox.publishLatest("state", new Note("undone"));
                assertThat(outbox.latest("state", Note.class)).contains(new Note("undone"));
                assertThat(inbox.accept("key", new Note("undone"))).isTrue();
                status.setRollbackOnly();
            });
            assertThat(outbox.latest("state", Note.class)).isEmpty();
            outbox.publishLatest("state", new Note("latest"));

            assertThat(inbox.accept("key", new Note("taken"))).isTrue();
            assertThat(inbox.accept("key", new Note("again"))).isFalse();
            assertThat(inbox.find("key").orElseThrow().state()).isEqualTo(Inbox.State.PENDING);
            assertThat(messages.published(Note.class)).map(Note::text).containsExactly("alone", "latest");
            assertThat(messages.published(String.class)).isEmpty();
        }
    }

    @Nested
    @DataJpaTest
    @ContextConfiguration(classes = RecordChangesTest.Application.class)
    class InASlice extends Recording {
        @Test
        void recordsTheTestsOwnTransactionOnceItCommits() {
            outbox.publish(new Note("late"));
            assertThat(messages.published(Note.class)).isEmpty();
            TestTransaction.flagForCommit();
            TestTransaction.end();
            assertThat(messages.published(Note.class)).contains(new Note("late"));
        }
    }

    @Nested
    @JdbcTest(properties = "observer.enabled=false")
    @AutoConfigureObserver
    @ContextConfiguration(classes = RecordChangesTest.Application.class)
    class SwitchedOff extends Recording {
        @Test
        @Transactional(propagation = Propagation.NOT_SUPPORTED)
        void followsSavepointsAndInnerTransactions() {
            TransactionTemplate nested = template(TransactionDefinition.PROPAGATION_NESTED);
            template(TransactionDefinition.PROPAGATION_REQUIRED).executeWithoutResult(outer -> {
                for (String kept : new String[] {"first", "second"}) {
                    nested.executeWithoutResult(inner -> {
                        outbox.publish(new Note("undone"));
                        inner.setRollbackOnly();
                    });
                    nested.executeWithoutResult(inner -> outbox.publish(new Note(kept)));
                }
                template(TransactionDefinition.PROPAGATION_REQUIRES_NEW)
                        .executeWithoutResult(inner -> outbox.publish(new Note("inner")));
            });
            assertThat(messages.published(Note.class)).map(Note::text).containsExactly("inner", "first", "second");
        }

        private TransactionTemplate template(int propagation) {
            TransactionTemplate template = new TransactionTemplate(transactions);
            template.setPropagationBehavior(propagation);
            return template;
        }

        @Test
        void refusesWhatTheRealOutboxRefuses() {
            assertThatThrownBy(() -> outbox.publish(Map.of())).hasMessageContaining("cannot be a message");
            assertThatThrownBy(() -> inbox.accept("", new Note("x"))).hasMessageContaining("A key must have");
        }
    }

    @Nested
    @JdbcTest
    @AutoConfigureObserver
    @ContextConfiguration(classes = {RecordChangesTest.Application.class, Listeners.class})
    class BesideTheStartersBeans extends Recording {
        @Test
        void replacesTheRealOutbox(@Autowired ApplicationContext context) {
            assertThat(context.getBeanNamesForType(DatabaseObserver.class)).hasSize(1);
            assertThat(context.getBeanNamesForType(Outbox.class)).hasSize(1);
        }
    }
}
