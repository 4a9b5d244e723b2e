package dev.observer.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.data.jpa.test.autoconfigure.DataJpaTest;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.JdbcTemplateAutoConfiguration;
import org.springframework.boot.jdbc.test.autoconfigure.AutoConfigureTestDatabase;
import org.springframework.boot.jdbc.test.autoconfigure.JdbcTest;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.ContextConfiguration;
import org.springframework.test.context.TestContextManager;
import org.springframework.test.context.TestPropertySource;
import org.springframework.test.context.transaction.TestTransaction;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** The test support, in the three kinds of Spring Boot test. */
class RecordChangesTest {
    @SpringBootConfiguration
    @AutoConfigurationPackage
    static class Application {}

    @RecordChanges("t")
    @DirtiesContext
    @TestPropertySource(
            properties = {
                "spring.datasource.url=jdbc:sqlite::memory:",
                "spring.datasource.hikari.maximum-pool-size=1",
                "spring.flyway.enabled=false",
                "spring.liquibase.enabled=false"
            })
    abstract static class Recording {
        @Autowired
        JdbcTemplate jdbc;

        @Autowired
        ChangeRecorder changes;

        @BeforeEach
        void setUp() {
            jdbc.execute("CREATE TABLE IF NOT EXISTS t (id INTEGER PRIMARY KEY, paid INTEGER)");
            jdbc.execute("DELETE FROM t");
        }

        @RepeatedTest(2)
        @Transactional(propagation = Propagation.NOT_SUPPORTED)
        void recordsWhatEachTestCommits() {
            assertThat(changes).hasNoChanges();
            jdbc.update("INSERT INTO t VALUES (1, 0)");
            jdbc.update("UPDATE t SET paid = 1");
            assertThat(changes)
                    .hasInserted("t", Map.of("id", 1, "paid", false))
                    .hasUpdated("t", Map.of("paid", true))
                    .rows()
                    .hasSize(2);
            assertThatThrownBy(() -> assertThat(changes).hasDeleted("t", Map.of("id", 1)))
                    .hasMessageContainingAll("Expected DELETE on t", "UPDATE t {id=1, paid=1}");
            assertThatThrownBy(() -> assertThat(changes).hasInserted("t", Map.of("id", 2)))
                    .isInstanceOf(AssertionError.class);
            assertThatThrownBy(() -> assertThat(changes).hasNoChanges()).isInstanceOf(AssertionError.class);
        }

        @Test
        @Transactional
        void explainsATransactionThatIsGoingToRollBack() {
            jdbc.update("INSERT INTO t VALUES (5, 0)");
            assertThatThrownBy(() -> assertThat(changes).hasNoChanges())
                    .hasMessageContainingAll("rolls back", "TestTransaction.flagForCommit()");
            TestTransaction.flagForCommit();
            TestTransaction.end();
            assertThat(changes).hasInserted("t", Map.of("id", 5));
        }
    }

    @Nested
    @SpringBootTest(classes = Application.class)
    @ImportAutoConfiguration({
        DataSourceAutoConfiguration.class,
        DataSourceTransactionManagerAutoConfiguration.class,
        JdbcTemplateAutoConfiguration.class
    })
    class Whole extends Recording {}

    @Nested
    @JdbcTest
    @ContextConfiguration(classes = Application.class)
    @AutoConfigureTestDatabase(replace = AutoConfigureTestDatabase.Replace.NONE)
    class Jdbc extends Recording {}

    @Nested
    @DataJpaTest
    @ContextConfiguration(classes = Application.class)
    @AutoConfigureTestDatabase(replace = AutoConfigureTestDatabase.Replace.NONE)
    class Jpa extends Recording {}

    @JdbcTest(properties = {"spring.flyway.enabled=false", "spring.liquibase.enabled=false"})
    @ContextConfiguration(classes = Application.class)
    @RecordChanges
    static class OnH2 {}

    @Test
    void explainsADatabaseThatASliceHasReplaced() {
        assertThatThrownBy(() ->
                        new TestContextManager(OnH2.class).getTestContext().getApplicationContext())
                .rootCause()
                .hasMessageContaining("Replace.NONE");
    }
}
