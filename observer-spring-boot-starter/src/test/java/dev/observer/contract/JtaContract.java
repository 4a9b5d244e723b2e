package dev.observer.contract;

import static dev.observer.support.Backend.LOGICAL;
import static dev.observer.support.Backend.MYSQL;
import static dev.observer.support.Backend.POSTGRES;
import static dev.observer.support.TestApp.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.atomikos.icatch.config.UserTransactionServiceImp;
import com.atomikos.icatch.jta.UserTransactionManager;
import com.atomikos.jdbc.AtomikosDataSourceBean;
import com.mysql.cj.jdbc.MysqlXADataSource;
import dev.observer.ChangeContext;
import dev.observer.ChangeListener;
import dev.observer.RowChange;
import dev.observer.messaging.Inbox;
import dev.observer.messaging.InboxListener;
import dev.observer.messaging.Outbox;
import dev.observer.messaging.OutboxListener;
import dev.observer.support.ContractTest;
import dev.observer.support.OnDatabases;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import jakarta.transaction.SystemException;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.XADataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.mariadb.jdbc.MariaDbDataSource;
import org.postgresql.xa.PGXADataSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.jta.JtaTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Under a JtaTransactionManager, with Atomikos's XA pool. */
@OnDatabases({POSTGRES, LOGICAL, MYSQL})
class JtaContract extends ContractTest {
    private static UserTransactionServiceImp service;

    record Note(int id) {}

    static class Jta {
        @Bean
        JtaTransactionManager transactionManager() {
            UserTransactionManager atomikos = new UserTransactionManager();
            atomikos.setStartupTransactionService(false);
            return new JtaTransactionManager(atomikos, atomikos);
        }
    }

    static class XaPool {
        @Bean(initMethod = "init", destroyMethod = "close")
        AtomikosDataSourceBean dataSource(@Value("${spring.datasource.url}") String url) throws SQLException {
            AtomikosDataSourceBean pool = new AtomikosDataSourceBean();
            pool.setUniqueResourceName(UUID.randomUUID().toString());
            pool.setXaDataSource(driver(url));
            pool.setMaxPoolSize(4);
            return pool;
        }

        private static XADataSource driver(String url) throws SQLException {
            if (url.startsWith("jdbc:postgresql:")) {
                PGXADataSource postgres = new PGXADataSource();
                postgres.setUrl(url);
                return postgres;
            }
            if (url.startsWith("jdbc:mariadb:")) {
                return new MariaDbDataSource(url);
            }
            MysqlXADataSource mysql = new MysqlXADataSource();
            mysql.setUrl(url);
            return mysql;
        }
    }

    /** Of every three calls, the first throws and the second is rolled back after its cursor has been written. */
    static class Copier {
        final AtomicInteger calls = new AtomicInteger();
        private final JdbcTemplate jdbc;
        private final JtaTransactionManager manager;

        Copier(JdbcTemplate jdbc, JtaTransactionManager manager) {
            this.jdbc = jdbc;
            this.manager = manager;
        }

        @ChangeListener(tables = "t", durable = "copy", transactional = true)
        void changed(RowChange change) {
            copy(change.after().get("id", Integer.class));
        }

        @InboxListener
        void received(Note note) {
            copy(note.id());
        }

        private void copy(int id) {
            jdbc.update("INSERT INTO copies VALUES (?)", id);
            int call = calls.incrementAndGet() % 3;
            if (call == 1) {
                throw new IllegalStateException("once");
            }
            if (call == 2) {
                TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public void beforeCompletion() {
                        try {
                            manager.getUserTransaction().setRollbackOnly();
                        } catch (SystemException failure) {
                            throw new IllegalStateException(failure);
                        }
                    }
                });
            }
        }
    }

    static class EarlyWriter {
        EarlyWriter(JdbcTemplate jdbc, JtaTransactionManager manager) {
            new TransactionTemplate(manager).executeWithoutResult(status -> {
                jdbc.update("INSERT INTO t VALUES (1, 'a')");
                status.setRollbackOnly();
            });
            new TransactionTemplate(manager)
                    .executeWithoutResult(status -> jdbc.update("INSERT INTO t VALUES (2, 'b')"));
        }
    }

    static class Hearer {
        final List<Object> heard = new CopyOnWriteArrayList<>();

        @OutboxListener
        void sent(Note note) {
            heard.add(note);
        }

        @ChangeListener(tables = "t")
        void changed(RowChange change) {
            heard.add(change.after().get("v") + " by " + change.context().get("user"));
        }
    }

    @BeforeAll
    static void startAtomikos() {
        Properties settings = new Properties();
        settings.setProperty("com.atomikos.icatch.enable_logging", "false");
        settings.setProperty("com.atomikos.icatch.tm_unique_name", "observer-test");
        service = new UserTransactionServiceImp(settings);
        service.init();
    }

    @AfterAll
    static void stopAtomikos() {
        service.shutdown(true);
    }

    @Test
    void commitsAListenersWritesWithItsCursorOrItsInboxMessage() {
        database.execute("CREATE TABLE copies (id INTEGER)");
        Object[] settings = {Jta.class, XaPool.class, Copier.class, "observer.retry.initial-delay=10ms"};
        TestApp app = startWithTable(settings);

        app.transaction().executeWithoutResult(status -> app.jdbc().update("INSERT INTO t VALUES (1, 'a')"));
        eventually(() -> assertThat(copies()).containsExactly(1));
        app.transaction().executeWithoutResult(status -> app.bean(Inbox.class).accept("k", new Note(2)));
        eventually(() -> assertThat(copies()).containsExactly(1, 2));
        assertThat(app.bean(Copier.class).calls).hasValue(6);
        assertThat(app.bean(Inbox.class).find("k").orElseThrow().state()).isEqualTo(Inbox.State.COMPLETED);
        app.close();

        database.execute("INSERT INTO t VALUES (3, 'c')");
        start(settings);
        eventually(() -> assertThat(copies()).containsExactly(1, 2, 3));
    }

    private List<Integer> copies() {
        return database.jdbc().queryForList("SELECT id FROM copies ORDER BY id", Integer.class);
    }

    @Test
    void hearsWhatIsCommittedWithoutPolling() {
        Hearer hearer = new Hearer();
        TestApp app = startWithTable(Jta.class, XaPool.class, hearer, "observer.poll-interval=10m");

        closing(ChangeContext.with("user", "ann"));
        for (int id : List.of(1, 2)) {
            app.transaction().executeWithoutResult(status -> {
                app.jdbc().update("INSERT INTO t VALUES (?, ?)", id, "v" + id);
                app.bean(Outbox.class).publish(new Note(id));
                if (id == 1) {
                    status.setRollbackOnly();
                }
                // Spring has closed the connection by then. What that woke finds nothing, and must be woken again.
                TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public void beforeCompletion() {
                        app.awaitDelivery();
                    }
                });
            });
        }

        eventually(() -> assertThat(hearer.heard).containsExactlyInAnyOrder("v2 by ann", new Note(2)));
    }

    @Test
    void installsItselfWhenTheFirstConnectionIsAJtaTransactions() {
        database.execute("CREATE TABLE copies (id INTEGER)");

        startWithTable(Jta.class, XaPool.class, EarlyWriter.class, Copier.class, "observer.retry.initial-delay=10ms");

        eventually(() -> assertThat(copies()).containsExactly(2));
    }

    @Test
    void refusesSqlite() {
        SqliteDatabase sqlite = closing(new SqliteDatabase());
        sqlite.execute("CREATE TABLE t (id INTEGER PRIMARY KEY)");

        assertThatThrownBy(() -> sqlite.start(Jta.class, Copier.class))
                .hasStackTraceContaining("SQLite cannot be observed");
    }

    @Test
    void refusesAPoolThatDoesNotJoin() {
        database.execute("CREATE TABLE t (id INTEGER PRIMARY KEY)");

        for (boolean autoCommit : List.of(true, false)) {
            assertThatThrownBy(
                            () -> start(Jta.class, Copier.class, "spring.datasource.hikari.auto-commit=" + autoCommit))
                    .hasStackTraceContaining("does not join those of the JtaTransactionManager");
        }
    }
}
