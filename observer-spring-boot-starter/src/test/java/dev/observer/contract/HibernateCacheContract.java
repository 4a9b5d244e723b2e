package dev.observer.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.observer.ChangeListener;
import dev.observer.RowChange;
import dev.observer.contract.CachedEntities.Bike;
import dev.observer.contract.CachedEntities.Bill;
import dev.observer.contract.CachedEntities.Dose;
import dev.observer.contract.CachedEntities.DoseId;
import dev.observer.contract.CachedEntities.Drug;
import dev.observer.contract.CachedEntities.Pet;
import dev.observer.contract.CachedEntities.Pill;
import dev.observer.contract.CachedEntities.Refund;
import dev.observer.contract.CachedEntities.Room;
import dev.observer.contract.CachedEntities.RoomId;
import dev.observer.contract.CachedEntities.Shift;
import dev.observer.contract.CachedEntities.ShiftId;
import dev.observer.contract.CachedEntities.Tag;
import dev.observer.contract.CachedEntities.Van;
import dev.observer.contract.CachedEntities.Vehicle;
import dev.observer.contract.CachedEntities.Vet;
import dev.observer.contract.CachedEntities.Wing;
import dev.observer.support.Backend;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;
import org.hibernate.annotations.Subselect;
import org.hibernate.annotations.Synchronize;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;

/** Hibernate's second-level cache follows what other clients write. */
@OnDatabases
class HibernateCacheContract extends EntityFixture {
    private static final List<Class<?>> CLINIC = List.of(Vet.class, Pet.class);

    private TestApp app;
    private SessionFactory factory;

    private void startCaching(List<Class<?>> entities, Object... settings) {
        List<Object> all = new ArrayList<>(List.of(
                "spring.config.import=classpath:dev/observer/examples/hibernate-cache.yml",
                "observer.sqlite.durable=always"));
        all.addAll(List.of(settings));
        app = startJpa(entities, all.toArray());
        factory = app.bean(EntityManagerFactory.class).unwrap(SessionFactory.class);
    }

    private void startClinic(Object... settings) {
        database.execute(
                "CREATE TABLE vet (id BIGINT PRIMARY KEY, version INTEGER, name VARCHAR(255), licence INTEGER UNIQUE)",
                "CREATE TABLE vet_detail (vet BIGINT PRIMARY KEY, phone VARCHAR(255))",
                "CREATE TABLE skill (vet BIGINT, name VARCHAR(255))",
                "CREATE TABLE fine (licence INTEGER, amount INTEGER)",
                "CREATE TABLE pet (id BIGINT PRIMARY KEY, name VARCHAR(255), vet_id BIGINT)",
                "CREATE TABLE favourite (vet BIGINT, pet BIGINT)",
                "INSERT INTO vet VALUES (1, 0, 'a', 101), (2, 0, 'b', 102), (3, 0, 'c', 103)",
                "INSERT INTO pet VALUES (1, 'Rex', 1), (2, 'Tom', NULL)");
        List<Object> all = new ArrayList<>(List.of(settings));
        all.add("spring.jpa.hibernate.ddl-auto=none");
        startCaching(CLINIC, all.toArray());
    }

    private void write(String... statements) {
        database.execute(statements);
        app.awaitDelivery();
    }

    private <T> T read(Function<Session, T> reading) {
        return factory.fromTransaction(reading);
    }

    private <T> T vet(long id, Function<Vet, T> reading) {
        return read(session -> reading.apply(session.find(Vet.class, id)));
    }

    private List<String> eachVet(Function<Vet, Object> reading) {
        return List.of(1L, 2L, 3L).stream()
                .map(id -> vet(id, reading.andThen(String::valueOf)))
                .toList();
    }

    private List<Long> cachedVets() {
        return List.of(1L, 2L, 3L).stream()
                .filter(id -> factory.getCache().contains(Vet.class, id))
                .toList();
    }

    private List<Long> cachedOwners(String collection) {
        return List.of(1L, 2L, 3L).stream()
                .filter(id -> factory.getCache().containsCollection(Vet.class.getName() + "." + collection, id))
                .toList();
    }

    private static List<String> names(Collection<Pet> pets) {
        return pets.stream().map(pet -> pet.name).toList();
    }

    // What replaces bySimpleNaturalId is not in Hibernate 6.
    @SuppressWarnings("deprecation")
    @Test
    void evictsOnlyTheChangedEntitiesAndCollectionsAndTellsNoListenerThatDidNotAsk() {
        startClinic("observer.tables=fine");
        assertThat(eachVet(vet -> vet.name + vet.phone + vet.skills + names(vet.patients) + vet.fines))
                .containsExactly("anull[][Rex][]", "bnull[][][]", "cnull[][][]");
        app.events();

        write(
                "UPDATE vet SET name = 'z' WHERE id = 1",
                "INSERT INTO vet_detail VALUES (2, '555')",
                "INSERT INTO skill VALUES (3, 'surgery')",
                "UPDATE pet SET vet_id = 2 WHERE id = 1",
                "INSERT INTO fine VALUES (102, 7)");

        assertThat(cachedVets()).containsExactly(3L);
        assertThat(cachedOwners("skills")).containsExactly(1L, 2L);
        assertThat(cachedOwners("patients")).containsExactly(3L);
        assertThat(eachVet(vet -> vet.name + vet.phone + vet.skills + names(vet.patients) + vet.fines))
                .containsExactly("znull[][][]", "b555[][Rex][7]", "cnull[surgery][][]");
        assertThat(cachedVets()).containsExactly(1L, 2L, 3L);
        assertThat(app.events()).isNotEmpty().allMatch(event -> event.affects("fine"));

        write("INSERT INTO favourite VALUES (1, 1), (1, 2)");
        assertThat(eachVet(vet -> names(vet.favourites))).containsExactly("[Rex, Tom]", "[]", "[]");
        write("UPDATE pet SET name = 'Zed' WHERE id = 1");
        assertThat(eachVet(vet -> names(vet.favourites))).containsExactly("[Tom, Zed]", "[]", "[]");
        write("DELETE FROM favourite WHERE pet = 2");
        assertThat(eachVet(vet -> names(vet.favourites))).containsExactly("[Zed]", "[]", "[]");

        Function<Session, Vet> licensed =
                session -> session.bySimpleNaturalId(Vet.class).load(103);
        assertThat(read(licensed).id).isEqualTo(3);
        write("UPDATE vet SET licence = 104 WHERE id = 3", "UPDATE vet SET licence = 103 WHERE id = 1");
        assertThat(read(licensed).id).isEqualTo(1);

        Function<Session, List<String>> query =
                session -> session.createQuery("select name from Pet order by id", String.class)
                        .setCacheable(true)
                        .list();
        assertThat(read(query)).containsExactly("Zed", "Tom");
        write("DELETE FROM pet WHERE id = 2");
        assertThat(read(query)).containsExactly("Zed");
    }

    @Entity(name = "Fleet")
    @Subselect("SELECT 1 AS id, max(name) AS name FROM van")
    @Synchronize("van")
    @Cache(usage = CacheConcurrencyStrategy.READ_ONLY, region = "fleets")
    static class Fleet {
        @Id
        int id;

        String name;
    }

    @Test
    void findsEveryKindOfIdInEveryKindOfHierarchy() {
        startCaching(List.of(
                Tag.class,
                Room.class,
                Shift.class,
                Bill.class,
                Refund.class,
                Vehicle.class,
                Van.class,
                Bike.class,
                Drug.class,
                Pill.class,
                Dose.class,
                Pet.class,
                Vet.class,
                Fleet.class));
        Tag tag = new Tag();
        tag.id = UUID.randomUUID();
        Tag other = new Tag();
        other.id = UUID.randomUUID();
        other.name = "other";
        persist(app, List.of(tag, other));
        write(
                "INSERT INTO room (wing, door) VALUES (11, 1), (11, 2)",
                "INSERT INTO shift (week, slot) VALUES (1, 2), (2, 1)",
                "INSERT INTO bill (id) VALUES (1), (2)",
                "INSERT INTO refund (bill) VALUES (1), (2)",
                "INSERT INTO van (id) VALUES (1), (2)",
                "INSERT INTO drug (dtype, id) VALUES ('Pill', 'x')",
                "INSERT INTO pet (id) VALUES (5)",
                "INSERT INTO dose (pet_id, turn) VALUES (5, 1)");
        Function<Session, String> names = session -> String.join(
                " ",
                session.find(Tag.class, tag.id).name,
                session.find(Room.class, new RoomId(Wing.WEST, 1)).name,
                session.find(Room.class, new RoomId(Wing.WEST, 1)).tools.toString(),
                session.find(Shift.class, new ShiftId(1, 2)).name,
                ((Refund) session.find(Bill.class, 1L)).name,
                session.find(Vehicle.class, 1L).name,
                ((Pill) session.find(Drug.class, "x")).name,
                session.find(Dose.class, new DoseId(session.find(Pet.class, 5L), 1)).name,
                session.find(Fleet.class, 1).name,
                session.createQuery("select max(name) from Vehicle", String.class)
                        .setCacheable(true)
                        .uniqueResult());
        List<List<Object>> untouched = List.of(
                List.of(Tag.class, other.id),
                List.of(Room.class, new RoomId(Wing.WEST, 2)),
                List.of(Shift.class, new ShiftId(2, 1)),
                List.of(Bill.class, 2L),
                List.of(Vehicle.class, 2L));
        untouched.forEach(each -> read(session -> session.find((Class<?>) each.get(0), each.get(1))));
        assertThat(read(names)).isEqualTo("null null [] null null null null null null null");

        write(
                "UPDATE " + database.quote("Odd Tag") + " SET name = 'a' WHERE name IS NULL",
                "UPDATE room SET name = 'b' WHERE door = 1",
                "INSERT INTO tool (w, d, name) VALUES (11, 1, 'c')",
                "UPDATE shift SET name = 'd' WHERE week = 1",
                "UPDATE refund SET name = 'e' WHERE bill = 1",
                "UPDATE van SET name = 'f' WHERE id = 1",
                "UPDATE drug SET name = 'g'",
                "UPDATE dose SET name = 'h'");

        assertThat(untouched).allMatch(each -> factory.getCache().contains((Class<?>) each.get(0), each.get(1)));
        assertThat(read(names)).isEqualTo("a b [c] d e f g h f f");
    }

    @Test
    void clearsARegionWhoseKeysAreHiddenAndFollowsHiddenColumns() {
        startClinic("observer.exclude-columns=skill.vet, vet.name, vet_detail.vet", "observer.keys-only=pet");
        Function<Vet, Object> all = vet -> vet.name + vet.phone + vet.skills + names(vet.patients);
        eachVet(all);
        write(
                "UPDATE vet SET name = 'z' WHERE id = 1",
                "INSERT INTO skill VALUES (3, 'x')",
                "UPDATE pet SET vet_id = 2 WHERE id = 1");
        assertThat(eachVet(all)).containsExactly("znull[][]", "bnull[][Rex]", "cnull[x][]");
        write("INSERT INTO vet_detail VALUES (2, '555')", "UPDATE skill SET vet = 1");
        assertThat(eachVet(all)).containsExactly("znull[x][]", "b555[][Rex]", "cnull[][]");
    }

    @Test
    void aLargeTransactionATruncateAndASchemaChangeClearTheRegionsConcerned() {
        startClinic("observer.delivery.max-batch-size=2");
        eachVet(vet -> vet.skills.size());
        write("INSERT INTO skill VALUES (1, 'x'), (1, 'y'), (1, 'z')");
        assertThat(cachedOwners("skills")).isEmpty();
        assertThat(eachVet(vet -> vet.skills.size())).containsExactly("3", "0", "0");

        write(backend == Backend.SQLITE ? "DELETE FROM skill" : "TRUNCATE TABLE skill");
        assertThat(eachVet(vet -> vet.skills.size())).containsExactly("0", "0", "0");
        assertThat(cachedVets()).hasSize(3);

        app.execute("ALTER TABLE vet DROP COLUMN name", "ALTER TABLE vet ADD COLUMN name VARCHAR(9) DEFAULT 'new'");
        app.awaitDelivery();
        assertThat(eachVet(vet -> vet.name)).containsOnly("new");
    }

    @Entity(name = "t")
    @Cache(usage = CacheConcurrencyStrategy.READ_ONLY, region = "t")
    static class Plain {
        @Id
        int id;

        String v;
    }

    @Test
    void aGapClearsTheRegion() throws Exception {
        database.execute(
                "CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT, secret TEXT)", "INSERT INTO t VALUES (1, 'a', NULL)");
        startCaching(
                List.of(Plain.class),
                "spring.jpa.hibernate.ddl-auto=none",
                "observer.tables=t",
                "observer.exclude-columns=t.secret",
                "observer.sqlite.durable=auto");
        Function<Session, String> value = session -> session.find(Plain.class, 1).v;
        assertThat(read(value)).isEqualTo("a");

        database.writeUnheard(app, "UPDATE t SET v = 'b'");

        TestApp.eventually(() -> assertThat(read(value)).isEqualTo("b"));
    }

    @Test
    void aTransactionThatBeganBeforeAnEvictionCachesNothingOfIt() {

        startClinic("spring.datasource.hikari.transaction-isolation="
                + (backend == Backend.SQLITE ? "TRANSACTION_SERIALIZABLE" : "TRANSACTION_REPEATABLE_READ"));
        factory.inTransaction(session -> {
            session.find(Pet.class, 2L);
            // On SQLite, the writes of another program would not be logged while this transaction is open.
            app.execute(
                    "UPDATE vet SET name = 'z' WHERE id = 1",
                    "INSERT INTO favourite VALUES (1, 1)",
                    "UPDATE pet SET name = 'Zed' WHERE id = 1");
            app.awaitDelivery();
            Vet old = session.find(Vet.class, 1L);
            assertThat(old.name + old.favourites).isEqualTo("a[]");
        });

        assertThat(eachVet(vet -> vet.name + names(vet.favourites))).containsExactly("z[Zed]", "b[]", "c[]");
        assertThat(cachedVets()).hasSize(3);
    }

    static class Readers {
        final List<String> read = new CopyOnWriteArrayList<>();

        @Autowired
        EntityManagerFactory factory;

        @ChangeListener(tables = "pet")
        void live(RowChange change) {
            readVet();
        }

        @ChangeListener(tables = "pet", coalesce = true)
        void net(RowChange change) {
            readVet();
        }

        @ChangeListener(tables = "pet", durable = "reader")
        void durable(RowChange change) {
            readVet();
        }

        private void readVet() {
            read.add(factory.unwrap(SessionFactory.class).fromSession(session -> session.find(Vet.class, 1L).name));
        }
    }

    @Test
    void listenersReadWhatTheirTransactionWroteLater() {
        startClinic(Readers.class);
        eachVet(vet -> vet.name);

        app.transaction().executeWithoutResult(status -> {
            app.jdbc().update("UPDATE pet SET name = 'Zed' WHERE id = 2");
            app.jdbc().update("UPDATE vet SET name = 'z'");
        });
        app.awaitDelivery();

        assertThat(app.bean(Readers.class).read).containsExactly("z", "z", "z");
    }

    static class TwoDatabases {
        @Bean
        @Primary
        HikariDataSource first(@Value("${spring.datasource.url}") String url) {
            return pool(url);
        }

        @Bean
        HikariDataSource second(@Value("${second.url}") String url) {
            return pool(url);
        }

        @Bean
        LocalContainerEntityManagerFactoryBean one(@Qualifier("first") DataSource source) {
            return factory(source, Map.of("hibernate.cache.region_prefix", "one"));
        }

        @Bean
        LocalContainerEntityManagerFactoryBean two(
                @Qualifier("second") DataSource source, @Value("${second.schema}") String schema) {
            return factory(source, Map.of("hibernate.default_schema", schema, "hibernate.default_catalog", schema));
        }

        private static HikariDataSource pool(String url) {
            HikariDataSource pool = new HikariDataSource();
            pool.setJdbcUrl(url);
            pool.setMinimumIdle(1);
            return pool;
        }

        private static LocalContainerEntityManagerFactoryBean factory(
                DataSource source, Map<String, String> properties) {
            LocalContainerEntityManagerFactoryBean factory = new LocalContainerEntityManagerFactoryBean();
            factory.setDataSource(source);
            factory.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
            factory.setManagedTypes(PersistenceManagedTypes.of(Plain.class.getName()));
            factory.setJpaPropertyMap(properties);
            factory.setJpaPropertyMap(Map.of("hibernate.javax.cache.missing_cache_strategy", "create"));
            return factory;
        }
    }

    @Test
    void eachFactoryFollowsItsOwnDataSourceWhichMustBeObserved() {
        TestDatabase second = closing(newDatabase());
        for (TestDatabase each : List.of(database, second)) {
            each.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)", "INSERT INTO t VALUES (1, 'a')");
        }
        Function<String, TestApp> observing = dataSources -> start(
                TwoDatabases.class,
                "observer.tables=",
                "observer.hibernate.evict=true",
                "observer.sqlite.durable=always",
                "second.url=" + second.url(),
                "second.schema=" + second.defaultSchema(),
                "observer.data-sources=" + dataSources);
        assertThatThrownBy(() -> observing.apply("first"))
                .hasStackTraceContaining("cannot keep the cache of \"two\" right");
        ApplicationContext context = observing.apply("first, second").context();
        List<SessionFactory> factories = Stream.of("one", "two")
                .map(name -> context.getBean(name, EntityManagerFactory.class).unwrap(SessionFactory.class))
                .toList();
        Function<SessionFactory, String> value = each -> each.fromSession(session -> session.find(Plain.class, 1).v);
        assertThat(factories).map(value).containsExactly("a", "a");

        second.execute("UPDATE t SET v = 'b'");

        TestApp.eventually(() -> assertThat(value.apply(factories.get(1))).isEqualTo("b"));
        assertThat(factories.get(0).getCache().contains(Plain.class, 1)).isTrue();
    }

    @Test
    void refusesACachedTableThatIsExcluded() {
        assertThatThrownBy(() -> startClinic("observer.exclude-tables=skill"))
                .hasStackTraceContaining("could not be evicted: observer.hibernate.evict names \"skill\"");
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void saysSoIfNothingIsCached(CapturedOutput output) {
        startJpa(
                List.of(Van.class, Vehicle.class),
                "observer.hibernate.evict=true",
                "spring.jpa.properties.hibernate.cache.use_second_level_cache=false");

        assertThat(output).contains("there is nothing to evict");
    }
}
