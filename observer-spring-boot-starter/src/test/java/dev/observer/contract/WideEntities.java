package dev.observer.contract;

import jakarta.persistence.AttributeConverter;
import jakarta.persistence.AttributeOverride;
import jakarta.persistence.Column;
import jakarta.persistence.Convert;
import jakarta.persistence.Converter;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.EnumeratedValue;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.IdClass;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MappedSuperclass;
import jakarta.persistence.MapsId;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OneToOne;
import jakarta.persistence.Table;
import jakarta.persistence.Transient;
import jakarta.persistence.Version;
import java.io.Serializable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Year;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.Currency;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.hibernate.Hibernate;
import org.hibernate.annotations.JdbcTypeCode;
import org.hibernate.annotations.TimeZoneStorage;
import org.hibernate.annotations.TimeZoneStorageType;
import org.hibernate.annotations.Type;
import org.hibernate.type.SqlTypes;
import org.hibernate.type.YesNoConverter;
import org.hibernate.usertype.UserTypeSupport;
import org.springframework.util.ObjectUtils;
import org.springframework.util.ReflectionUtils;

/** Entities with every kind of attribute that one row can fill, and the rows to try them with. */
final class WideEntities {

    static final List<Class<?>> CLASSES = List.of(
            Wide.class,
            Party.class,
            Person.class,
            Tag.class,
            Line.class,
            Seat.class,
            Passport.class,
            StatusCodes.class);

    private WideEntities() {}

    enum Status {
        NEW,
        PAID,
        REFUNDED
    }

    enum Size {
        SMALL,
        LARGE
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

    @Converter(autoApply = true)
    static class StatusCodes implements AttributeConverter<Status, Integer> {
        @Override
        public Integer convertToDatabaseColumn(Status status) {
            return status == null ? null : status.ordinal() + 1;
        }

        @Override
        public Status convertToEntityAttribute(Integer code) {
            return code == null ? Status.REFUNDED : Status.values()[code - 1];
        }
    }

    static class Cents implements AttributeConverter<BigDecimal, Long> {
        @Override
        public Long convertToDatabaseColumn(BigDecimal amount) {
            return amount == null ? null : amount.movePointRight(2).longValue();
        }

        @Override
        public BigDecimal convertToEntityAttribute(Long cents) {
            return cents == null ? null : BigDecimal.valueOf(cents, 2);
        }
    }

    public static class TextType extends UserTypeSupport<String> {
        public TextType() {
            super(String.class, Types.VARCHAR);
        }
    }

    @MappedSuperclass
    abstract static class Versioned {
        @Id
        Long id;

        @Version
        int version;
    }

    @Embeddable
    record Point(int x, int y) {}

    @Embeddable
    static class Address {
        String city;
        Point point;

        @ManyToOne
        Tag region;
    }

    @Entity(name = "Party")
    abstract static class Party {
        @Id
        Long id;
    }

    @Entity(name = "Person")
    static class Person extends Party {}

    @Entity(name = "Tag")
    static class Tag {
        @Id
        Long id;

        @Column(unique = true)
        String code;
    }

    @Embeddable
    record LineId(int number, String book) implements Serializable {}

    @Entity(name = "Line")
    static class Line {
        @EmbeddedId
        LineId id;
    }

    record SeatId(Long tag, int number) implements Serializable {}

    @Entity(name = "Seat")
    @IdClass(SeatId.class)
    static class Seat {
        @Id
        @ManyToOne
        Tag tag;

        @Id
        int number;
    }

    @Entity(name = "Passport")
    static class Passport {
        @Id
        Long id;

        @MapsId
        @OneToOne
        Person holder;
    }

    @Entity(name = "Wide")
    @Table(name = "WideRows")
    @Convert(attributeName = "total", converter = Cents.class)
    static class Wide extends Versioned {
        Status status;
        Priority priority;
        Size byOrdinal;

        @Enumerated(EnumType.STRING)
        Size byName;

        BigDecimal total;
        BigDecimal price;
        BigInteger huge;
        Boolean flag;

        @Convert(converter = YesNoConverter.class)
        Boolean yesNo;

        Byte tiny;
        Short small;
        Float single;
        Double twice;
        Character letter;

        @Column(name = "`Order`")
        String quoted;

        @Type(TextType.class)
        String byUserType;

        @Column(length = 100_000)
        String essay;

        byte[] bytes;
        UUID uuid;
        Locale locale;
        Currency currency;
        ZoneId zone;
        Year vintage;
        Duration duration;
        Instant instant;
        LocalDate date;
        LocalTime time;
        LocalDateTime dateTime;
        OffsetDateTime offsetDateTime;
        OffsetTime offsetTime;
        ZonedDateTime zonedDateTime;
        Date utilDate;
        Calendar calendar;
        Timestamp timestamp;
        java.sql.Date sqlDate;
        Time sqlTime;

        @TimeZoneStorage(TimeZoneStorageType.COLUMN)
        OffsetDateTime withOffset;

        List<String> words;
        int[] numbers;

        @JdbcTypeCode(SqlTypes.JSON)
        Map<String, Integer> json;

        @AttributeOverride(name = "city", column = @Column(name = "town"))
        Address address;

        @ManyToOne(fetch = FetchType.LAZY)
        Tag tag;

        @ManyToOne
        Party party;

        @ManyToOne
        Line line;

        @ManyToOne
        Seat seat;

        @ManyToOne
        @JoinColumn(name = "tag_code", referencedColumnName = "code")
        Tag byCode;

        @OneToMany
        @JoinColumn(name = "wide_id")
        List<Line> lines = new ArrayList<>();

        @ManyToMany
        Set<Tag> tags = new HashSet<>();

        @ElementCollection
        Set<String> notes = new HashSet<>();

        @Transient
        String mood = "calm";
    }

    /** The first {@code Wide} is empty. The others' times are in winter, in summer, and in an hour that clocks skip. */
    static List<Object> rows() {
        Tag tag = new Tag();
        tag.id = 7L;
        tag.code = "red";
        Person person = new Person();
        person.id = 8L;
        Line line = new Line();
        line.id = new LineId(3, "sales");
        Seat seat = new Seat();
        seat.tag = tag;
        seat.number = 12;
        Passport passport = new Passport();
        passport.holder = person;
        Wide empty = new Wide();
        empty.id = 0L;
        List<Object> rows = new ArrayList<>(List.of(tag, person, line, seat, passport, empty));
        for (String time : List.of("2026-01-15T23:30:01.123Z", "2026-07-01T00:10:00Z", "2026-03-08T02:30:00Z")) {
            Wide wide = timed(plain(), Instant.parse(time));
            wide.id = (long) rows.size();
            wide.tag = tag;
            wide.byCode = tag;
            wide.address.region = tag;
            wide.party = person;
            wide.line = line;
            wide.seat = seat;
            rows.add(wide);
        }
        return rows;
    }

    private static Wide plain() {
        Wide wide = new Wide();
        wide.status = Status.NEW;
        wide.priority = Priority.LOW;
        wide.byOrdinal = Size.LARGE;
        wide.byName = Size.LARGE;
        wide.total = new BigDecimal("19.99");
        wide.price = new BigDecimal("0.10");
        wide.huge = BigInteger.TEN.pow(18);
        wide.flag = true;
        wide.yesNo = true;
        wide.tiny = -3;
        wide.small = 300;
        wide.single = 1.1f;
        wide.twice = 0.1;
        wide.letter = 'é';
        wide.quoted = "first";
        wide.byUserType = "own";
        wide.essay = "12345";
        wide.bytes = new byte[] {0, -1};
        wide.uuid = UUID.fromString("01234567-89ab-4def-8123-456789abcdef");
        wide.locale = Locale.CANADA_FRENCH;
        wide.currency = Currency.getInstance("EUR");
        wide.zone = ZoneId.of("Asia/Tokyo");
        wide.vintage = Year.of(1999);
        wide.duration = Duration.parse("P2DT3H0.5S");
        wide.words = List.of("a", "b,c");
        wide.numbers = new int[] {1, 2};
        wide.json = Map.of("a", 1);
        wide.address = new Address();
        wide.address.city = "Oslo";
        wide.address.point = new Point(1, 2);
        return wide;
    }

    @SuppressWarnings("JavaUtilDate")
    private static Wide timed(Wide wide, Instant time) {
        wide.instant = time;
        wide.dateTime = LocalDateTime.ofInstant(time, ZoneOffset.UTC);
        wide.date = wide.dateTime.toLocalDate();
        wide.time = wide.dateTime.toLocalTime().withNano(0);
        wide.offsetDateTime = time.atOffset(ZoneOffset.ofHours(9));
        wide.withOffset = wide.offsetDateTime;
        wide.offsetTime = wide.offsetDateTime.toOffsetTime().withNano(0);
        wide.zonedDateTime = time.atZone(wide.zone);
        wide.utilDate = Date.from(time);
        wide.calendar = GregorianCalendar.from(wide.zonedDateTime);
        wide.timestamp = Timestamp.from(time);
        wide.sqlDate = java.sql.Date.valueOf(wide.date);
        wide.sqlTime = Time.valueOf(wide.time);
        return wide;
    }

    /** Its fields as exact text. An association shows only its key, and a collection of another table nothing. */
    static Map<String, String> describe(Object entity, EntityManagerFactory factory) {
        Map<String, String> fields =
                new TreeMap<>(Map.of("class", entity.getClass().getSimpleName()));
        ReflectionUtils.doWithFields(
                entity.getClass(),
                field -> {
                    ReflectionUtils.makeAccessible(field);
                    fields.put(field.getName(), text(field, field.get(entity), factory));
                },
                field -> !Modifier.isStatic(field.getModifiers())
                        && !Set.of("lines", "tags", "notes").contains(field.getName()));
        return fields;
    }

    @SuppressWarnings("JavaUtilDate")
    private static String text(Field field, Object value, EntityManagerFactory factory) {
        if (value instanceof Tag tag && field.getName().equals("byCode")) {
            return ((Tag) Hibernate.unproxy(tag)).code;
        }
        if (value instanceof Seat seat) {
            return factory.getPersistenceUnitUtil().getIdentifier(seat.tag) + "/" + seat.number;
        }
        if (value != null && field.getType().isAnnotationPresent(Entity.class)) {
            return "#" + factory.getPersistenceUnitUtil().getIdentifier(value);
        }
        if (value instanceof Address) {
            return describe(value, factory).toString();
        }
        if (value instanceof Date date) {
            return date.getClass().getName() + " " + date.getTime();
        }
        return value instanceof Calendar calendar
                ? calendar.toInstant() + calendar.getTimeZone().getID()
                : ObjectUtils.nullSafeToString(value);
    }
}
