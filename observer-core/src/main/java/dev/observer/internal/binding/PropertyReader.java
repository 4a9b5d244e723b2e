package dev.observer.internal.binding;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.core.ResolvableType;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.function.SingletonSupplier;

/** Turns a column's value into one property's, as its annotations ask. Where they leave that open, it throws. */
final class PropertyReader {

    /** How PostgreSQL shows the number of a large object, which is above 16383. */
    private static final Pattern OID = Pattern.compile("\\d{5,10}");

    private static final Set<Class<?>> INSTANTS = Set.of(Instant.class, OffsetDateTime.class, ZonedDateTime.class);

    private final Class<?> owner;
    private final WritableProperty property;
    private final TypeDescriptor type;

    /** The property's class, or what its {@code Optional} holds. */
    private final Class<?> content;

    private final Conversion custom;
    private final boolean ofJpa;
    private final boolean lob;
    private final boolean mayBeConverted;
    private final @Nullable String unreadable;
    private final @Nullable Reference reference;
    private final @Nullable Field enumeratedValue;
    private final @Nullable Supplier<Converter> converter;

    private record Converter(Class<?> source, Function<@Nullable Object, @Nullable Object> function) {}

    PropertyReader(Class<?> owner, WritableProperty property, Overrides overrides, Conversion custom) {
        MappingAnnotations annotations = property.annotations();
        Class<?> raw = property.type().toClass();
        Class<?> named = overrides.converters().getOrDefault(property.name(), annotations.converter());
        this.owner = owner;
        this.property = property;
        this.type = new TypeDescriptor(property.type(), raw, annotations.all());
        this.content = raw == Optional.class ? property.type().getGeneric(0).toClass() : raw;
        this.custom = custom;
        this.ofJpa = new MappingAnnotations(owner).isJpaClass();
        this.lob = annotations.isLob();
        this.unreadable = annotations.onlyForHibernate();
        this.reference = Reference.of(property);
        this.enumeratedValue = enumeratedValue(content);
        this.mayBeConverted = ofJpa && named == null && !annotations.isEnumerated();
        this.converter = named == null || named == void.class ? null : SingletonSupplier.of(() -> converter(named));
    }

    private static @Nullable Field enumeratedValue(Class<?> type) {
        return Arrays.stream(type.isEnum() ? type.getDeclaredFields() : new Field[0])
                .filter(field -> new MappingAnnotations(field).isEnumeratedValue())
                .findFirst()
                .orElse(null);
    }

    private Converter converter(Class<?> named) {
        Class<?> contract =
                ClassUtils.resolveClassName("jakarta.persistence.AttributeConverter", named.getClassLoader());
        Method read = ClassUtils.getMethod(contract, "convertToEntityAttribute", Object.class);
        Object instance = custom.attributeConverter(named);
        return new Converter(
                ResolvableType.forClass(named).as(contract).getGeneric(1).toClass(),
                value -> ReflectionUtils.invokeMethod(read, instance, value));
    }

    /** The names that its column may have, the likeliest first. */
    List<String> columns() {
        return reference != null
                ? reference.columns()
                : List.of(property.annotations().column(property.name()));
    }

    @Nullable
    Object read(RowValues row, int position) {
        Object value = row.valueArray()[position];
        if (unreadable != null) {
            throw refusal("has @" + unreadable + ", which only Hibernate can read", "Use a record without it");
        }
        if (lob && value != null && OID.matcher(value.toString()).matches()) {
            throw refusal(
                    "is a @Lob, and its column seems to hold the number of a large object",
                    "Store the value in a text or bytea column, without @Lob");
        }
        if (reference != null) {
            return reference.read(row, position, custom);
        }
        if (converter != null) {
            Converter named = converter.get();
            return row.convert(
                    position, type, (stored, wanted) -> named.function().apply(stored.apply(named.source())));
        }
        if (mayBeConverted && value instanceof Number && enumeratedValue == null && !isPlainNumber(row, position)) {
            throw refusal(
                    "is stored as a number, and without Hibernate it is not known whether an autoApply converter made that",
                    "Add @Enumerated or @Convert to it");
        }
        return row.convert(position, type, this::convert);
    }

    /** Whether a number can mean only one thing for this property, or the application says what it means. */
    private boolean isPlainNumber(RowValues row, int position) {
        if (!content.isEnum() && BeanUtils.isSimpleValueType(content)) {
            return true;
        }
        Object converted = custom.apply(
                as -> requireNonNull(row.convert(position, TypeDescriptor.valueOf(as), Conversion.NONE)),
                TypeDescriptor.valueOf(content));
        return content.isInstance(converted);
    }

    private @Nullable Object convert(Function<Class<?>, Object> stored, TypeDescriptor wanted) {
        Object converted = custom.apply(stored, wanted);
        if (enumeratedValue != null && !content.isInstance(converted)) {
            return constant(enumeratedValue, stored);
        }
        // Hibernate keeps an instant in UTC where the column has no zone.
        return ofJpa && INSTANTS.contains(content) && converted instanceof LocalDateTime time
                ? inUtc(time.atOffset(ZoneOffset.UTC))
                : converted;
    }

    private Object inUtc(OffsetDateTime time) {
        return content == Instant.class
                ? time.toInstant()
                : content == ZonedDateTime.class ? time.toZonedDateTime() : time;
    }

    private Object constant(Field code, Function<Class<?>, Object> stored) {
        Object wanted = stored.apply(code.getType());
        ReflectionUtils.makeAccessible(code);
        return Arrays.stream(content.getEnumConstants())
                .filter(constant -> wanted.equals(ReflectionUtils.getField(code, constant)))
                .findFirst()
                .orElseThrow();
    }

    private IllegalArgumentException refusal(String problem, String remedy) {
        return new IllegalArgumentException(
                owner.getName() + "." + property.name() + " " + problem + ". " + remedy + ".");
    }
}
