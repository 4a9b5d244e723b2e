package dev.observer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.persistence.AttributeConverter;
import jakarta.persistence.AttributeOverride;
import jakarta.persistence.Column;
import jakarta.persistence.Convert;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Entity;
import jakarta.persistence.Enumerated;
import jakarta.persistence.EnumeratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.Lob;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MappedSuperclass;
import jakarta.persistence.OneToMany;
import jakarta.persistence.Transient;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.data.jdbc.core.mapping.AggregateReference;
import org.springframework.data.relational.core.mapping.Embedded;

/** {@link Row#as} on classes that are mapped for JPA or Spring Data, which the core module's tests do not have. */
class RowBindingTest {

    @MappedSuperclass
    abstract static class Identified<I> {
        @Id
        I id;
    }

    @Embeddable
    record Address(String city, int zip) {}

    @Entity
    static class Owner extends Identified<Integer> {
        @Column(name = "\"Surname\"")
        String lastName;

        String password;
        Address home;

        @AttributeOverride(name = "city", column = @Column(name = "work_city"))
        @AttributeOverride(name = "zip", column = @Column(name = "work_zip"))
        Address work;

        @OneToMany
        List<Owner> heirs;

        @Transient
        String mood;

        protected Owner() {}

        public Owner(String lastName) {
            throw new AssertionError("This constructor is for new owners");
        }

        public void setPassword(String plain) {
            password = "hash of " + plain;
        }
    }

    @Test
    void fillsAnEntitysFieldsAsJpaDoes() {
        Map<String, Object> values = new HashMap<>(Map.of(
                "id",
                7L,
                "Surname",
                "Davis",
                "last_name",
                "wrong",
                "password",
                "stored",
                "work_city",
                "Oslo",
                "work_zip",
                150L,
                "heirs",
                1L,
                "mood",
                "glad"));
        values.put("city", null);
        values.put("zip", null);
        Owner owner = Row.of(values).as(Owner.class);

        assertThat(owner)
                .extracting("id", "lastName", "password", "home", "work", "heirs", "mood")
                .containsExactly(7, "Davis", "stored", null, new Address("Oslo", 150), null, null);
    }

    @Entity
    static class ByProperties {
        private String kept;

        @Id
        @Column(name = "code")
        public String getKey() {
            return kept;
        }

        public void setKey(String key) {
            kept = key;
        }
    }

    @Test
    void callsTheSettersOfAnEntityThatIsMappedByItsGetters() {
        assertThat(Row.of(Map.of("code", "x")).as(ByProperties.class).getKey()).isEqualTo("x");
    }

    record Venue(String city) {}

    record Pet(
            @org.springframework.data.relational.core.mapping.Column("called")
            String name,

            @Embedded.Nullable(prefix = "born_") Venue birth,
            AggregateReference<Owner, Long> owner) {}

    @Test
    void followsSpringDatasAnnotations() {
        assertThat(Row.of(Map.of("called", "Rex", "born_city", "Rome", "owner", 1L))
                        .as(Pet.class))
                .isEqualTo(new Pet("Rex", new Venue("Rome"), AggregateReference.to(1L)));
    }

    enum Priority {
        LOW(1),
        HIGH(2),
        URGENT(3);

        @EnumeratedValue
        final int code;

        Priority(int code) {
            this.code = code;
        }
    }

    static class Cents implements AttributeConverter<BigDecimal, Long> {
        @Override
        public Long convertToDatabaseColumn(BigDecimal amount) {
            return amount.movePointRight(2).longValue();
        }

        @Override
        public BigDecimal convertToEntityAttribute(Long cents) {
            return BigDecimal.valueOf(cents, 2);
        }
    }

    @Entity
    @Convert(attributeName = "total", converter = Cents.class)
    static class Purchase {
        @Id
        long id;

        Priority priority;
        BigDecimal total;

        @Convert(converter = Cents.class)
        BigDecimal tax;

        Instant placedAt;

        @ManyToOne
        Owner owner;

        DayOfWeek bare;

        @Enumerated
        DayOfWeek declared;

        @Lob
        String body;
    }

    @Test
    void readsAnEntityRightlyWithoutHibernate() {
        Row row = Row.of(Map.of(
                "dtype",
                "Purchase",
                "priority",
                1,
                "total",
                1999L,
                "tax",
                5L,
                "placed_at",
                LocalDateTime.parse("2026-07-01T12:00"),
                "owner_id",
                7L,
                "declared",
                1,
                "body",
                "hello"));

        assertThat(row.as(Purchase.class))
                .extracting("priority", "total", "tax", "placedAt", "owner.id", "declared", "body")
                .containsExactly(
                        Priority.LOW,
                        new BigDecimal("19.99"),
                        new BigDecimal("0.05"),
                        Instant.parse("2026-07-01T12:00:00Z"),
                        7,
                        DayOfWeek.TUESDAY,
                        "hello");
    }

    @ParameterizedTest
    @CsvSource({"bare, autoApply", "body, large object", "dtype, is no dev.observer"})
    void throwsWhereOnlyHibernateKnowsWhatAValueMeans(String column, String reason) {
        assertThatThrownBy(() -> Row.of(Map.of("id", 1, column, 16500)).as(Purchase.class))
                .hasMessageContaining(reason);
    }

    static class Plain {
        private String lastName;
    }

    @Test
    void fillsFieldsThatHaveNoSettersAndRefusesToBindNothing() {
        assertThat(Row.of(Map.of("last_name", "x")).as(Plain.class).lastName).isEqualTo("x");
        assertThatThrownBy(() -> Row.of(Map.of("other", "x")).as(Plain.class))
                .hasMessageContainingAll("No column", "Plain", "[other]");
        assertThatThrownBy(() -> Row.of(Map.of("other", "x")).as(Venue.class)).hasMessageContaining("No column");
    }

    record Item(long id, String note, Optional<Integer> stars) {}

    @Test
    void givesNullOrEmptyForAColumnThatTheRowLacksUnlessItIsPrimitive() {
        assertThat(Row.of(Map.of("id", 1)).as(Item.class)).isEqualTo(new Item(1, null, Optional.empty()));
        assertThat(Row.of(Map.of("id", 1, "stars", 5L)).as(Item.class).stars()).contains(5);
        assertThatThrownBy(() -> Row.of(Map.of("note", "x")).as(Item.class))
                .hasMessageContainingAll("needs \"id\"", "make it a Long");
    }
}
