package dev.observer.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.observer.ChangeContext;
import dev.observer.DatabaseObserver;
import dev.observer.RowChange;
import dev.observer.setup.ObservedDatabase;
import dev.observer.support.ContractTest;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import net.ttddyy.dsproxy.support.ProxyDataSourceBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration;
import org.springframework.boot.liquibase.autoconfigure.LiquibaseAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.context.annotation.FilterType;
import org.springframework.context.annotation.Primary;
import org.springframework.core.env.Environment;
import org.springframework.data.jdbc.core.JdbcAggregateTemplate;
import org.springframework.data.jdbc.core.convert.DataAccessStrategyFactory;
import org.springframework.data.jdbc.core.convert.JdbcConverter;
import org.springframework.data.jdbc.core.convert.MappingJdbcConverter;
import org.springframework.data.jdbc.core.convert.QueryMappingConfiguration;
import org.springframework.data.jdbc.core.mapping.JdbcMappingContext;
import org.springframework.data.jpa.repository.Modifying;
import org.springframework.data.jpa.repository.Query;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;
import org.springframework.data.repository.CrudRepository;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.namedparam.NamedParameterJdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Other people's set-ups, on every database. */
@OnDatabases
public class SetUpContract extends ContractTest {
    private static final String TABLE = "CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)";

    @Entity(name = "t")
    static class Thing {
        @Id
        Integer id;

        String v;
    }

    interface Things extends CrudRepository<Thing, Integer> {
        @Modifying
        @Query("UPDATE t SET v = 'bulk'")
        int renameAll();
    }

    @ImportAutoConfiguration(HibernateJpaAutoConfiguration.class)
    @EnableJpaRepositories(
            considerNestedRepositories = true,
            includeFilters = @ComponentScan.Filter(type = FilterType.ASSIGNABLE_TYPE, classes = Things.class))
    static class WithJpa {
        @Bean
        static PersistenceManagedTypes types() {
            return PersistenceManagedTypes.of(Thing.class.getName());
        }
    }

    @Test
    void springDataJpaWithBulkUpdatesAndAContextThatLastsUntilTheFlush() {
        TestApp app = startWithTable(WithJpa.class);
        Things things = app.bean(Things.class);
        Thing thing = new Thing();
        thing.id = 1;
        app.transaction().executeWithoutResult(status -> {
            try (ChangeContext ignored = ChangeContext.with("user", "ann")) {
                things.save(thing);
            }
        });
        app.transaction().executeWithoutResult(status -> things.renameAll());
        assertThat(app.events(RowChange.class))
                .map(change -> TestApp.text(change) + change.context())
                .containsExactly("INSERT t {id=1, v=null}{user=ann}", "UPDATE t {id=1, v=null} {id=1, v=bulk}{}");
    }

    @org.springframework.data.relational.core.mapping.Table("t")
    record Item(@org.springframework.data.annotation.Id Integer id, String v) {}

    @Test
    void springDataJdbc() {
        TestApp app = startWithTable();
        org.springframework.data.jdbc.core.dialect.JdbcDialect dialect = database.springDataDialect();
        NamedParameterJdbcTemplate jdbc = new NamedParameterJdbcTemplate(app.jdbc());
        JdbcConverter converter = new MappingJdbcConverter(new JdbcMappingContext(), (identifier, path) -> List.of());
        JdbcAggregateTemplate items = new JdbcAggregateTemplate(
                converter,
                new DataAccessStrategyFactory(converter, jdbc, dialect, QueryMappingConfiguration.EMPTY).create());
        items.insert(new Item(1, "a"));
        items.update(new Item(1, "b"));
        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}", "UPDATE t {id=1, v=a} {id=1, v=b}");
    }

    @ImportAutoConfiguration(LiquibaseAutoConfiguration.class)
    static class WithLiquibase {}

    @Test
    void liquibaseInPlaceOfFlyway(@TempDir Path folder) throws IOException {
        Path log = Files.writeString(
                folder.resolve("log.sql"),
                "--liquibase formatted sql\n--changeset a:1\nCREATE TABLE t (id INTEGER PRIMARY KEY, x TEXT, v TEXT);\nINSERT INTO t VALUES (1, 'x', 'a');\n--changeset a:2\nALTER TABLE t DROP COLUMN x;\n");
        TestApp app = start(
                WithLiquibase.class,
                "spring.liquibase.change-log=" + log.toUri(),
                "spring.liquibase.analytics-enabled=false");
        app.execute("UPDATE t SET v = 'b'");
        assertThat(app.heard())
                .containsExactly(
                        "CREATED t [id, x, v]",
                        "INSERT t {id=1, x=x, v=a}",
                        "ALTERED t [id, v]",
                        "UPDATE t {id=1, v=a} {id=1, v=b}");
    }

    static class Pools {
        @Bean
        HikariDataSource first(Environment environment) {
            return pool(environment.getProperty("spring.datasource.url"));
        }

        @Bean
        HikariDataSource second(Environment environment) {
            return pool(environment.getProperty("test.second"));
        }
    }

    private static HikariDataSource pool(String url) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(url);
        pool.setMinimumIdle(1);
        return pool;
    }

    @Test
    void twoDataSources() {
        TestDatabase second = closing(newDatabase());
        second.execute(TABLE);
        TestApp app = startWithTable(Pools.class, "test.second=" + second.url(), "observer.data-sources=first,second");
        for (String name : List.of("first", "second")) {
            new JdbcTemplate(app.context().getBean(name, DataSource.class)).update("INSERT INTO t VALUES (1, ?)", name);
            assertThat(app.context()
                            .getBean(name + "DatabaseObserver", DatabaseObserver.class)
                            .awaitDelivery(TestApp.TIMEOUT))
                    .isTrue();
            assertThat(app.eventsSoFar())
                    .map(event -> event.dataSource() + " " + TestApp.text(event))
                    .containsExactly(name + " INSERT t {id=1, v=" + name + "}", name + " COMMIT 1");
        }
    }

    static class Routed extends Pools {
        @Bean
        @Primary
        DataSource dataSource(@Qualifier("first") DataSource writer, @Qualifier("second") DataSource reader) {
            AbstractRoutingDataSource router = new AbstractRoutingDataSource() {
                @Override
                protected Object determineCurrentLookupKey() {
                    return TransactionSynchronizationManager.isCurrentTransactionReadOnly();
                }
            };
            router.setTargetDataSources(Map.of(true, reader, false, writer));
            router.afterPropertiesSet();
            return new LazyConnectionDataSourceProxy(router);
        }
    }

    @Test
    void aLazyProxyOverAReadWriteRouter() {
        TestDatabase reader = closing(newDatabase());
        reader.execute(TABLE, "INSERT INTO t VALUES (7, 'on the reader')");
        TestApp app = startWithTable(Routed.class, "test.second=" + reader.url(), new DurableContract.Index());
        TransactionTemplate reading = app.transaction();
        // SQLite's driver cannot make an open connection read-only, so only the router is told.
        reading.executeWithoutResult(status -> {
            TransactionSynchronizationManager.setCurrentTransactionReadOnly(true);
            assertThat(app.jdbc().queryForList("SELECT v FROM t", String.class)).containsExactly("on the reader");
            assertThat(app.jdbc().queryForObject(database.countInstalled(), Integer.class))
                    .isZero();
        });
        app.transaction().executeWithoutResult(status -> {
            app.jdbc().update("INSERT INTO t VALUES (1, 'a')");
            assertThat(app.jdbc().queryForObject(database.countInstalled(), Integer.class))
                    .isPositive();
        });
        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}");
    }

    static final class Sealed extends DriverManagerDataSource {
        Sealed(Environment environment) {
            super(environment.getProperty("spring.datasource.url"));
        }
    }

    static class Proxying implements BeanPostProcessor {
        final List<String> queries = new CopyOnWriteArrayList<>();

        @Override
        public Object postProcessAfterInitialization(Object bean, String name) {
            return bean instanceof DataSource source
                    ? ProxyDataSourceBuilder.create(source)
                            .afterQuery((execution, all) -> all.forEach(query -> queries.add(query.getQuery())))
                            .build()
                    : bean;
        }
    }

    @Test
    void datasourceProxyOnTopSeesOnlyTheApplicationsStatements() {
        TestApp app = startWithTable(Proxying.class);
        assertHearsATransaction(app);
        assertThat(app.bean(Proxying.class).queries).containsExactly("INSERT INTO t VALUES (1, 'a')");
    }

    @Test
    void aFinalDataSourceClass() {
        assertHearsATransaction(startWithTable(Sealed.class));
    }

    @Test
    void aPoolThatDoesNotAutoCommit() {
        TestApp app = startWithTable("spring.datasource.hikari.auto-commit=false");
        app.execute("INSERT INTO t VALUES (9, 'never committed')");
        assertHearsATransaction(app);
    }

    @Test
    void lazyInitialisation() {
        TestApp app = startWithTable("spring.main.lazy-initialization=true", DurableContract.Index.class);
        assertHearsATransaction(app);
        assertThat(app.bean(DurableContract.Index.class).take()).hasSize(1);
    }

    private static void assertHearsATransaction(TestApp app) {
        app.transaction().executeWithoutResult(status -> app.jdbc().update("INSERT INTO t VALUES (1, 'a')"));
        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}");
    }

    @Test
    void tenRestartsLeaveNoThreadOrConnectionBehind() {
        database.execute(TABLE);
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        for (int round = 0; round < 10; round++) {
            try (TestApp app = start(new DurableContract.Index(), new MessagingContract.Handler())) {
                app.observer().watch("SELECT v FROM t", List.of(), (row, number) -> row.getString(1), rows -> {});
                app.execute("INSERT INTO t VALUES (" + round + ", '')");
                assertThat(app.heard()).hasSize(1);
            }
        }
        TestApp.eventually(() -> {
            assertThat(Thread.getAllStackTraces().keySet())
                    .filteredOn(thread -> !before.contains(thread))
                    .extracting(Thread::getName)
                    .noneMatch(name -> name.matches("(observer|Hikari).*"));
            assertThat(database.openConnections()).isZero();
        });
    }

    @Test
    void coreAloneWithoutBoot() {
        database.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT, secret TEXT)");
        List<String> heard = new CopyOnWriteArrayList<>();
        try (ObservedDatabase observed = ObservedDatabase.of(closing(pool(database.url())))
                .tables("t")
                .excludeColumns("t.secret")
                .start()) {
            observed.observer().subscribe(event -> heard.add(TestApp.text(event)));
            observed.repositories().table("t").insert(Map.of("id", 1, "v", "a", "secret", "hush"));
        }
        assertThat(heard).containsExactly("INSERT t {id=1, v=a}", "COMMIT 1");
    }
}
