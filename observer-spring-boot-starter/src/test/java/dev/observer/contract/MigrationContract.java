package dev.observer.contract;

import static dev.observer.support.Backend.LOGICAL;
import static dev.observer.support.Backend.MYSQL;
import static dev.observer.support.Backend.POSTGRES;
import static dev.observer.support.Backend.SQLITE;
import static dev.observer.support.Backend.SQLITE_DURABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.ChangeListener;
import dev.observer.RowChange;
import dev.observer.SchemaChange;
import dev.observer.internal.engine.Engine;
import dev.observer.internal.schema.SchemaClock;
import dev.observer.support.ContractTest;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.test.util.ReflectionTestUtils;

/** Flyway and the other ways to make a schema, on every database. */
@OnDatabases({SQLITE, SQLITE_DURABLE, POSTGRES, LOGICAL, MYSQL})
public class MigrationContract extends ContractTest {

    @Override
    protected TestDatabase newDatabase() {
        return super.newDatabase().withFlywayClean();
    }

    private static final String FIRST =
            "CREATE TABLE item (legacy TEXT, id INTEGER PRIMARY KEY);\nINSERT INTO item VALUES ('x', 1);";
    private static final String POOL_OF_ONE = "spring.datasource.hikari.maximum-pool-size=1";

    @TempDir
    Path scripts;

    private void write(String name, String sql) throws IOException {
        Files.writeString(scripts.resolve(name), sql);
    }

    private TestApp startWithFlyway(Object... settings) {
        return start(Stream.concat(
                        Stream.of(
                                "spring.flyway.enabled=true",
                                "spring.flyway.locations=filesystem:" + scripts,
                                "spring.flyway.clean-disabled=false",
                                "spring.flyway.postgresql.transactional-lock=false",
                                "spring.datasource.hikari.connection-timeout=3000"),
                        Stream.of(settings))
                .toArray());
    }

    @ParameterizedTest
    @ValueSource(strings = {"the pool", "a pool of one", "its own url", "its own user"})
    void hearsMigrationsAtStartUpAndAtRunTimeWhenFlywayHas(String connection) throws IOException {
        write("V1__first.sql", FIRST);
        TestApp app = startWithFlyway(
                switch (connection) {
                    case "a pool of one" -> POOL_OF_ONE;
                    case "its own url" -> "spring.flyway.url=" + database.url();
                    case "its own user" -> "spring.flyway.user=" + database.user();
                    default -> "spring.flyway.table=history";
                });
        assertThat(app.heard()).containsExactly("CREATED item [legacy, id]", "INSERT item {legacy=x, id=1}");

        write("V2__drop.sql", "ALTER TABLE item DROP COLUMN legacy;\nUPDATE item SET id = 2;");
        app.bean(Flyway.class).migrate();
        app.execute("INSERT INTO item VALUES (3)");
        assertThat(app.heard()).containsExactly("ALTERED item [id]", "UPDATE item {id=1} {id=2}", "INSERT item {id=3}");
    }

    @Test
    void followsAMigrationThatRebuildsATable() throws IOException {
        write("V1__first.sql", FIRST);
        TestApp app = startWithFlyway("observer.tables=item");
        app.events();
        write(
                "V2__rebuild.sql",
                "CREATE TABLE fresh (id INTEGER, code VARCHAR(9) PRIMARY KEY);\nINSERT INTO fresh SELECT id, legacy FROM item;\nDROP TABLE item;\nALTER TABLE fresh RENAME TO item;");
        app.bean(Flyway.class).migrate();
        assertThat(app.events(SchemaChange.class)).last().matches(SchemaChange::requiresReread);

        app.execute("DELETE FROM item");
        assertThat(app.events(RowChange.class))
                .singleElement()
                .extracting(RowChange::key)
                .hasToString("{code=x}");
    }

    @Test
    void staysRightAfterAFailedMigrationARepairAndAClean() throws IOException {
        write("V1__first.sql", FIRST);
        TestApp app = startWithFlyway(POOL_OF_ONE);
        Flyway flyway = app.bean(Flyway.class);
        app.events();
        // MySQL commits DDL at once.
        String undone = backend == MYSQL ? "DELETE FROM item" : "ALTER TABLE item DROP COLUMN legacy";
        write("V2__bad.sql", undone + ";\nINSERT INTO nowhere VALUES (1);");
        assertThatThrownBy(flyway::migrate).hasMessageContaining("nowhere");
        flyway.repair();
        app.execute("INSERT INTO item VALUES ('y', 2)");
        assertThat(app.heard()).containsExactly("INSERT item {legacy=y, id=2}");

        Files.delete(scripts.resolve("V2__bad.sql"));
        flyway.clean();
        flyway.migrate();
        assertThat(pastGapOfClean(app.heard()))
                .containsExactly("DROPPED item []", "CREATED item [legacy, id]", "INSERT item {legacy=x, id=1}");
    }

    /** Where the log is among the tables that {@code clean} drops, a gap comes first. */
    private List<String> pastGapOfClean(List<String> heard) {
        if (backend != SQLITE_DURABLE) {
            return heard;
        }
        assertThat(heard).startsWith("MISSED item");
        return heard.stream().dropWhile("MISSED item"::equals).toList();
    }

    static class OwnFlyway {

        @Bean(initMethod = "migrate")
        Flyway flyway(Environment environment) {
            return Flyway.configure()
                    .dataSource(environment.getProperty("spring.datasource.url"), null, null)
                    .locations(environment.getProperty("spring.flyway.locations"))
                    .load();
        }
    }

    static class ItemListener {

        final List<String> heard = new CopyOnWriteArrayList<>();

        @ChangeListener(tables = "item")
        void on(RowChange change) {
            heard.add(TestApp.text(change));
        }
    }

    @Test
    void givesAListenerTheRowsOfTheUsersOwnFlywayBean() throws IOException {
        write("V1__first.sql", FIRST);
        TestApp app = startWithFlyway("observer.tables=", OwnFlyway.class, ItemListener.class);
        app.awaitDelivery();

        assertThat(app.bean(ItemListener.class).heard).containsExactly("INSERT item {legacy=x, id=1}");
    }

    @Test
    void invalidatesMetadataEvenWhereItSeesNoDdl() {
        TestApp app = startWithFlyway("observer.tables=", "spring.flyway.url=" + database.url());
        SchemaClock clock = ((Engine) ReflectionTestUtils.getField(app.observer(), "engine")).clock();
        Flyway flyway = app.bean(Flyway.class);

        for (Runnable operation : List.<Runnable>of(flyway::migrate, flyway::repair, flyway::clean)) {
            long before = clock.now();
            operation.run();
            assertThat(clock.now()).isGreaterThan(before);
        }
    }

    @Test
    void hearsNothingOfMigrationsToAnotherDatabase() throws IOException {
        write("V1__first.sql", FIRST);
        TestDatabase other = closing(newDatabase());
        TestApp app = startWithFlyway("spring.flyway.url=" + other.url());

        assertThat(other.jdbc().queryForObject("SELECT count(*) FROM item", Integer.class))
                .isOne();
        assertThat(app.heard()).isEmpty();
    }

    @Test
    void hidesAnExcludedColumnThatAStartUpMigrationRenames() throws IOException {
        write(
                "V1__first.sql",
                FIRST + "\nALTER TABLE item RENAME COLUMN legacy TO other;\nINSERT INTO item VALUES ('y', 2);");

        assertThat(startWithFlyway("observer.exclude-columns=item.legacy").heardRows())
                .containsExactly("INSERT item {id=1}", "INSERT item {id=2}");
    }

    @Test
    void hearsSchemaSql() throws IOException {
        write("schema.sql", FIRST);
        TestApp app = start(
                "spring.sql.init.mode=always",
                "spring.sql.init.schema-locations=file:" + scripts.resolve("schema.sql"));

        assertThat(app.heardRows()).containsExactly("INSERT item {legacy=x, id=1}");
    }

    @Entity(name = "book")
    public static class Book {

        @Id
        long id;

        String title;
    }

    @ImportAutoConfiguration(HibernateJpaAutoConfiguration.class)
    static class Jpa {
        @Bean
        static PersistenceManagedTypes types() {
            return PersistenceManagedTypes.of(Book.class.getName());
        }
    }

    @Test
    void hearsJpaOnTablesThatHibernateCreated() {
        TestApp app = start(Jpa.class, "spring.jpa.hibernate.ddl-auto=update");
        EntityManager entities =
                SharedEntityManagerCreator.createSharedEntityManager(app.bean(EntityManagerFactory.class));
        app.transaction().executeWithoutResult(status -> entities.persist(new Book()));
        app.transaction().executeWithoutResult(status -> entities.find(Book.class, 0L).title = "Emma");

        assertThat(app.heardRows())
                .containsExactly("INSERT book {id=0, title=null}", "UPDATE book {id=0, title=null} {id=0, title=Emma}");
    }
}
