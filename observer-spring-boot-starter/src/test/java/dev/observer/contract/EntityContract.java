package dev.observer.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.Change;
import dev.observer.ChangeListener;
import dev.observer.Operation;
import dev.observer.Row;
import dev.observer.support.Backend;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Column;
import jakarta.persistence.DiscriminatorColumn;
import jakarta.persistence.DiscriminatorValue;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.Lob;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OneToOne;
import jakarta.persistence.OrderColumn;
import jakarta.persistence.SecondaryTable;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.hibernate.annotations.ColumnTransformer;
import org.hibernate.annotations.Formula;
import org.hibernate.boot.model.naming.Identifier;
import org.hibernate.boot.model.naming.PhysicalNamingStrategyStandardImpl;
import org.hibernate.engine.jdbc.env.spi.JdbcEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.hibernate.autoconfigure.HibernatePropertiesCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.util.SerializationUtils;

/** A listener's entity is what Hibernate reads from the same row. */
@OnDatabases
public class EntityContract extends EntityFixture {

    static class WideListeners {
        final List<Object> live = new CopyOnWriteArrayList<>();
        final List<Object> durable = new CopyOnWriteArrayList<>();
        final List<Object> asType = new CopyOnWriteArrayList<>();
        final List<Object> others = new CopyOnWriteArrayList<>();

        @ChangeListener
        void live(Change<WideEntities.Wide> change) {
            live.add(change.after());
            asType.add(change.row().after().as(WideEntities.Wide.class));
        }

        @ChangeListener(durable = "wide")
        void durable(List<Change<WideEntities.Wide>> changes) {
            changes.forEach(change -> durable.add(change.after()));
        }

        @ChangeListener
        void party(Change<WideEntities.Party> change) {
            others.add(change.after());
        }

        @ChangeListener
        void line(Change<WideEntities.Line> change) {
            others.add(change.after());
        }

        @ChangeListener
        void seat(Change<WideEntities.Seat> change) {
            others.add(change.after());
        }

        @ChangeListener
        void passport(Change<WideEntities.Passport> change) {
            others.add(change.after());
        }
    }

    static class WideSnapshot {
        final List<Object> rows = new CopyOnWriteArrayList<>();

        @ChangeListener(snapshot = true)
        void on(Change<WideEntities.Wide> change) {
            rows.add(change.after());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"hibernate.jdbc.batch_size=1", "hibernate.jdbc.time_zone=Asia/Kolkata"})
    void everyKindOfListenerGetsWhatHibernateReads(String setting) {
        WideListeners heard = new WideListeners();
        TestApp app = startJpa(WideEntities.CLASSES, heard, "spring.jpa.properties." + setting);
        persist(app, WideEntities.rows());
        assertThat(List.of(heard.live, heard.durable, heard.asType, heard.others))
                .allSatisfy(entities -> assertAsHibernateReads(app, entities, 4));
        app.close();

        WideSnapshot snapshot = new WideSnapshot();
        assertAsHibernateReads(
                startJpa(
                        WideEntities.CLASSES,
                        snapshot,
                        "spring.jpa.properties." + setting,
                        "spring.jpa.hibernate.ddl-auto=none"),
                snapshot.rows,
                4);
    }

    @Entity(name = "Moment")
    static class Moment {
        @Id
        long id;

        Instant instant = Instant.parse("2026-07-01T00:10:00Z");
        LocalDateTime dateTime = LocalDateTime.parse("2026-01-15T23:30");
        OffsetDateTime offsetDateTime = OffsetDateTime.parse("2026-07-01T00:10+09:00");
        LocalTime timeOfDay = LocalTime.parse("01:15:30");
    }

    record MomentRecord(Instant instant, LocalDateTime dateTime, OffsetDateTime offsetDateTime, LocalTime timeOfDay) {
        MomentRecord {
            offsetDateTime = offsetDateTime.withOffsetSameInstant(ZoneOffset.UTC);
        }
    }

    static class MomentRecords {
        final List<MomentRecord> heard = new CopyOnWriteArrayList<>();
        volatile Row row;

        @ChangeListener(tables = "moment")
        void on(Change<MomentRecord> change) {
            row = change.row().after();
            heard.add(change.after());
        }
    }

    @ParameterizedTest
    @CsvSource({
        "'', date_class=integer",
        "'', connectionTimeZone=America/Denver",
        "Asia/Kolkata, date_class=integer",
        "Asia/Kolkata, date_class=text"
    })
    void entitiesRecordsAndRowsHaveTheTimesThatHibernateReadsFromEachKindOfColumn(String zone, String driverSetting) {
        String setting = zone.isEmpty() ? "hibernate.jdbc.batch_size=1" : "hibernate.jdbc.time_zone=" + zone;
        // SQLite's driver cannot read its own numbers back from a TEXT column.
        for (String type : database.timeTypes().stream()
                .filter(type -> !type.equalsIgnoreCase("text"))
                .toList()) {
            database.execute(
                    "DROP TABLE IF EXISTS moment",
                    ("CREATE TABLE moment (id BIGINT PRIMARY KEY, instant %1$s, date_time %1$s, offset_date_time %1$s,"
                                    + " time_of_day TIME)")
                            .formatted(type));
            Listening<Moment> moments = new Listening<Moment>() {};
            MomentRecords records = new MomentRecords();
            try (TestApp app = startJpa(
                    List.of(Moment.class),
                    moments,
                    records,
                    "spring.jpa.properties." + setting,
                    "spring.datasource.hikari.data-source-properties." + driverSetting,
                    "spring.datasource.hikari.data-source-properties.preserveInstants=true",
                    "spring.jpa.hibernate.ddl-auto=none")) {
                persist(app, List.of(new Moment()));
                assertAsHibernateReads(app, moments.heard, 1);
                Moment entity = moments.heard.get(0);
                MomentRecord expected =
                        new MomentRecord(entity.instant, entity.dateTime, entity.offsetDateTime, entity.timeOfDay);
                assertThat(records.heard).as(type).containsExactly(expected);
                Row copy = SerializationUtils.clone(records.row);
                assertThat(copy.get("instant", Instant.class)).as(type).isEqualTo(entity.instant);
            }
        }
    }

    @Entity(name = "Owner")
    static class Owner {
        @Id
        long id = 1;

        @OneToMany(cascade = CascadeType.ALL)
        @JoinColumn(name = "owner_id", nullable = false)
        @OrderColumn
        List<Pet> pets = new ArrayList<>();
    }

    @Entity(name = "Pet")
    @DiscriminatorColumn(name = "kind")
    abstract static class Pet {
        @Id
        long id;
    }

    @Entity(name = "Cat")
    @DiscriminatorValue("c")
    static class Cat extends Pet {
        Integer lives = 9;

        @Override
        public String toString() {
            return "Cat " + id + " " + lives;
        }
    }

    @Entity(name = "Dog")
    static class Dog extends Pet {
        String trick = "sit";

        @Override
        public String toString() {
            return "Dog " + id + " " + trick;
        }
    }

    private static final List<Class<?>> PETS = List.of(Owner.class, Pet.class, Cat.class, Dog.class);

    static class Pets {
        final List<String> all = new CopyOnWriteArrayList<>();
        final List<String> cats = new CopyOnWriteArrayList<>();
        final List<String> newDogs = new CopyOnWriteArrayList<>();

        @ChangeListener
        void any(Change<Pet> change) {
            all.add(change.before() + " > " + change.after());
        }

        @ChangeListener(durable = "cats", concurrency = "2", orderBy = "(#change.after() ?: #change.before()).class")
        void cat(Change<Cat> change) {
            cats.add(change.operation() + " " + change.before() + " > " + change.after());
        }

        @ChangeListener(operations = Operation.INSERT)
        void dog(List<Change<Dog>> changes) {
            changes.forEach(change -> newDogs.add(change.after().toString()));
        }
    }

    @Test
    void aRowBecomesTheClassOfItsDiscriminatorAndReachesOnlyThatOnesListeners() {
        Pets pets = new Pets();
        TestApp app = startJpa(PETS, pets);
        Owner owner = new Owner();
        owner.pets.addAll(List.of(new Cat(), new Dog()));
        owner.pets.get(1).id = 1;
        persist(app, List.of(owner));
        app.execute("UPDATE pet SET kind = 'Dog', trick = 'purr', lives = NULL WHERE id = 0");
        app.awaitDelivery();

        assertThat(pets.all).startsWith("null > Cat 0 9", "null > Dog 1 sit").endsWith("Cat 0 9 > Dog 0 purr");
        assertThat(pets.cats)
                .startsWith("INSERT null > Cat 0 9")
                .endsWith("DELETE Cat 0 9 > null")
                .noneMatch(text -> text.contains("Dog"));
        assertThat(pets.newDogs).containsExactly("Dog 1 sit", "Dog 0 purr");
    }

    @Test
    void aPaddedDiscriminatorNamesItsClassToo() {
        database.execute("CREATE TABLE pet (id BIGINT PRIMARY KEY, kind CHAR(10), lives INTEGER, trick VARCHAR(9))");
        Pets pets = new Pets();
        TestApp app = startJpa(PETS, pets, "spring.jpa.hibernate.ddl-auto=none");

        app.execute("INSERT INTO pet VALUES (0, 'Dog  ', NULL, 'purr')");
        app.awaitDelivery();

        assertThat(pets.newDogs).containsExactly("Dog 0 purr");
    }

    @Test
    void refusesAHierarchyWhoseDiscriminatorIsNotPublished() {
        assertThatThrownBy(() -> startJpa(PETS, new Pets(), "observer.exclude-columns=pet.kind"))
                .hasStackTraceContaining("depends on the column \"kind\"");
        assertThatThrownBy(() -> startJpa(PETS, new Pets(), "observer.keys-only=pet"))
                .hasStackTraceContaining("classes are not known");
    }

    @Entity(name = "Note")
    static class Note {
        @Id
        long id;

        String text = "hello";
    }

    public static class Prefixed extends PhysicalNamingStrategyStandardImpl {
        private static final long serialVersionUID = 1L;

        @Override
        public Identifier toPhysicalTableName(Identifier name, JdbcEnvironment environment) {
            return prefixed(name);
        }

        @Override
        public Identifier toPhysicalColumnName(Identifier name, JdbcEnvironment environment) {
            return prefixed(name);
        }

        private static Identifier prefixed(Identifier name) {
            return Identifier.toIdentifier("x_" + name.getText().toLowerCase(Locale.ROOT));
        }
    }

    static class Notes {
        final List<String> heard = new CopyOnWriteArrayList<>();

        @ChangeListener(durable = "${notes.durable:}")
        void on(Change<Note> change) {
            heard.add(change.row().table() + " " + change.after().text);
        }
    }

    @Test
    void followsTheConfiguredNamingStrategy() {
        Notes notes = new Notes();
        TestApp app = startJpa(
                List.of(Note.class),
                notes,
                "notes.durable=notes",
                "spring.jpa.hibernate.naming.physical-strategy=" + Prefixed.class.getName());
        persist(app, List.of(new Note()));

        assertThat(notes.heard).containsExactly("x_note hello");
    }

    static class NamingInCode {
        @Bean
        static HibernatePropertiesCustomizer naming() {
            return properties -> properties.put("hibernate.physical_naming_strategy", new Prefixed());
        }
    }

    @Test
    void followsANamingThatOnlyHibernateKnowsUnlessTheListenerIsDurable() {
        Notes notes = new Notes();
        TestApp app = startJpa(List.of(Note.class), notes, NamingInCode.class);
        persist(app, List.of(new Note()));
        assertThat(notes.heard).containsExactly("x_note hello");
        app.close();

        assertThatThrownBy(() -> startJpa(List.of(Note.class), new Notes(), NamingInCode.class, "notes.durable=notes"))
                .hasStackTraceContaining("Hibernate maps the entity to x_note");
    }

    @Test
    void refusesAnEntityWhoseTableLacksAColumn() {
        database.execute("CREATE TABLE note (id BIGINT PRIMARY KEY, txt TEXT)");
        assertThatThrownBy(() -> startJpa(List.of(Note.class), new Notes(), "spring.jpa.hibernate.ddl-auto=none"))
                .hasStackTraceContaining("has no column \"text\". Did you mean \"txt\"?");
    }

    @Entity(name = "Vehicle")
    @Inheritance(strategy = InheritanceType.JOINED)
    static class Vehicle {
        @Id
        long id;

        @OneToOne
        Driver driver;
    }

    @Entity(name = "Truck")
    static class Truck extends Vehicle {}

    @Entity(name = "Driver")
    static class Driver {
        @Id
        long id;

        @OneToOne(mappedBy = "driver")
        Vehicle vehicle;
    }

    @Entity(name = "Computed")
    static class Computed {
        @Id
        long id;

        @Formula("id + 1")
        long successor;
    }

    @Entity(name = "Split")
    @SecondaryTable(name = "rest")
    static class Split {
        @Id
        long id;

        @Column(table = "rest")
        String remark;
    }

    @Entity(name = "Shouted")
    static class Shouted {
        @Id
        long id;

        @ColumnTransformer(read = "upper(word)")
        String word;
    }

    @Entity(name = "Document")
    static class Document {
        @Id
        long id;

        @Lob
        String body = "hello";
    }

    @Entity(name = "Shape")
    @Inheritance(strategy = InheritanceType.TABLE_PER_CLASS)
    abstract static class Figure {
        @Id
        long id = 5;
    }

    @Entity(name = "Circle")
    static class Circle extends Figure {}

    @Test
    void refusesWhatOneRowCannotFill() {
        List<Class<?>> entities = List.of(
                Vehicle.class,
                Truck.class,
                Driver.class,
                Computed.class,
                Split.class,
                Shouted.class,
                Figure.class,
                Circle.class);
        Map.of(
                        new Listening<Truck>() {}, "JOINED",
                        new Listening<Driver>() {}, "foreign key of \"vehicle\" is in another table",
                        new Listening<Computed>() {}, "computes \"successor\"",
                        new Listening<Split>() {}, "stored in the table rest",
                        new Listening<Shouted>() {}, "transforms \"word\"",
                        new Listening<Figure>() {}, "tables of their own")
                .forEach((listener, reason) -> assertThatThrownBy(() -> startJpa(entities, listener))
                        .rootCause()
                        .hasMessageContainingAll(reason, "load the entity by its key"));

        Listening<Circle> circles = new Listening<Circle>() {};
        persist(startJpa(entities, circles), List.of(new Circle()));
        assertThat(circles.heard).extracting("id").containsExactly(5L);
    }

    @Test
    void aLobIsReadFromTheRowOrElseMustBeExcluded() {
        Listening<Document> documents = new Listening<Document>() {};
        boolean largeObject = backend == Backend.POSTGRES || backend == Backend.LOGICAL;
        if (largeObject) {
            assertThatThrownBy(() -> startJpa(List.of(Document.class), documents))
                    .hasStackTraceContaining("\"body\" is a large object");
        }
        Document document = new Document();
        document.body = "12345";
        TestApp app = startJpa(
                List.of(Document.class), documents, "observer.exclude-columns=" + (largeObject ? "document.body" : ""));
        persist(app, List.of(document));

        assertThat(documents.heard).extracting("body").containsExactly(largeObject ? "hello" : "12345");
    }
}
